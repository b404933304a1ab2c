package lock

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"
)

// A history of scans, probes and releases must go the same way in a table that packs runs and in
// one that is kept from it.
func TestRunsChangeNoVerdict(t *testing.T) {
	for seed := range uint64(60) {
		with, packed := playScans(seed, true)
		without, _ := playScans(seed, false)
		if !packed {
			t.Errorf("seed %d: no run was made", seed)
		}
		if !reflect.DeepEqual(with, without) {
			t.Errorf("seed %d: the histories differ", seed)
		}
	}
}

func playScans(seed uint64, allowRuns bool) (history []any, packed bool) {
	family := &Family{
		Blocks:   func(want, other *Request, _ bool) bool { return want.Mode+other.Mode > 2 },
		Missing:  func(want, held Mode) Mode { return want * min(1, want-min(want, held)) },
		Reorders: seed%2 == 0,
	}
	random, table := rand.New(rand.NewPCG(seed, 0)), NewTable()
	key := func(n int) Resource { return Resource{1, fmt.Sprintf("%04d", n)} }
	var holders [3]Holder
	var marks, positions [3]int
	for i := range holders {
		holders[i].Init(family, &Client{ID: uint64(i)}, nil)
	}
	for range 150 {
		i := random.IntN(len(holders))
		h, mode, somewhere := &holders[i], Mode(1+random.IntN(2)), random.IntN(4000)
		switch random.IntN(10) {
		case 0:
			marks[i] = table.Mark(h)
		case 1:
			table.ReleaseTo(h, marks[i])
		case 2:
			table.Discard(key(somewhere))
			table.Inherit(key(somewhere+1), key(somewhere+2), func(r *Request) Mode { return r.Mode })
		case 3:
			history = append(history, table.Holders(key(somewhere)), table.InUse(key(somewhere+1)))
		case 4:
			positions[i] = somewhere
		default:
			for range random.IntN(200) {
				if positions[i] += 1 + random.IntN(2); !allowRuns {
					h.streak = 0
				}
				outcome, _ := table.Acquire(h, key(positions[i]), mode, NoWait)
				if history = append(history, outcome); outcome == Acquired && random.IntN(4) == 0 {
					history = append(history, table.Release(h, key(positions[i])))
				}
			}
		}
		packed = packed || len(table.runs) > 0
	}
	history = append(history, table.Locks(&holders[0]), table.All())
	for i := range holders {
		table.Close(&holders[i])
	}
	return append(history, len(table.queues), len(table.runs)), packed
}
