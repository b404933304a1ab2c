package lab

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/explore"
)

var (
	reductionSeeds = flag.Int("reduction-seeds", 56, "how many random sets of programs to explore both ways")
	firstSeed      = flag.Int("first-seed", 0, "the seed of the first")
)
