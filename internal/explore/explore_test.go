package explore_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"testing"

	"github.com/isola/isola/internal/explore"
	"github.com/isola/isola/internal/footprint"
)

type operation struct {
	cell   uint64
	writes bool
}

// A machine has actors that read and write cells, and remember what they read.
type machine struct {
	programs [][]operation
	next     [3]int
	cells    [3]int
	read     [3]string
	results  map[string]int
}

func (m *machine) Runnable() (actors []int) {
	for actor, program := range m.programs {
		if m.next[actor] < len(program) {
			actors = append(actors, actor)
		}
	}
	return actors
}

func (m *machine) Step(actor int) (explore.Step, error) {
	op, mode := m.programs[actor][m.next[actor]], footprint.Read
	m.next[actor]++
	if m.read[actor] += fmt.Sprint(m.cells[op.cell], " "); op.writes {
		m.cells[op.cell], mode = 10*m.cells[op.cell]+actor+1, footprint.Write
	}
	var r footprint.Recorder
	r.Touch(footprint.Entries, mode, op.cell, "", "")
	return explore.Step{Footprint: r.Take()}, nil
}

func (m *machine) End(complete bool) error {
	if complete {
		m.results[fmt.Sprint(m.cells, m.read)]++
	}
	return nil
}

// The machine's result tells each class of interleavings from every other.
func TestEachClassIsRunOnce(t *testing.T) {
	for seed := range uint64(30) {
		r, programs := rand.New(rand.NewPCG(seed, 0)), make([][]operation, 3)
		for i := range 7 {
			programs[i%3] = append(programs[i%3], operation{r.Uint64N(3), r.IntN(2) == 0})
		}
		search := func(full bool) (map[string]int, explore.Result) {
			results := map[string]int{}
			result, err := explore.Search(t.Context(), func() (explore.Run, error) {
				return &machine{programs: programs, results: results}, nil
			}, explore.Options{Full: full})
			if err != nil || !result.Exhausted {
				t.Fatal(result, err)
			}
			return results, result
		}
		all, full := search(true)
		kept, _ := search(false)
		if full.Runs != 210 || !maps.EqualFunc(all, kept, func(_, times int) bool { return times == 1 }) {
			t.Errorf("seed %d: %d runs gave %v, and the reduced search %v", seed, full.Runs, all, kept)
		}
	}
}

func TestAChangedReplayIsAnError(t *testing.T) {
	length := 1
	_, err := explore.Search(t.Context(), func() (explore.Run, error) {
		length++
		return &machine{programs: [][]operation{make([]operation, 4-length), {{}, {}}}, results: map[string]int{}}, nil
	}, explore.Options{Full: true})
	if _, ok := errors.AsType[*explore.Divergence](err); !ok {
		t.Errorf("got %v", err)
	}
}
