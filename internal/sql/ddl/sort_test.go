package ddl

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/isola/isola/internal/isolation"
)

func TestByKeyAgreesWithComparison(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		prefix, longest := strings.Repeat("p", random.IntN(45)), 1+random.IntN(20)
		entries := make([]isolation.Entry, random.IntN(200))
		var got, want []string
		var p pile
		for i := range entries {
			entries[i].Key = prefix
			for range random.IntN(longest) {
				entries[i].Key += []string{"\x00", "\x01", "\xff"}[random.IntN(3)]
			}
			p.add(entries[i])
			want = append(want, entries[i].Key)
		}
		for _, r := range p.byKey() {
			got = append(got, entries[r.entry].Key)
		}
		if slices.Sort(want); !slices.Equal(got, want) {
			t.Fatalf("seed %d: got %q, want %q", seed, got, want)
		}
	}
}
