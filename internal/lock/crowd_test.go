package lock_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/isola/isola/internal/lock"
)

// transcript plays a seeded series of requests and releases, and returns every verdict.
func transcript(seed uint64, common func(lock.Mode) bool) (lines []string) {
	family := &lock.Family{
		Blocks: func(want, other *lock.Request, ahead bool) bool {
			return (ahead || other.Granted()) && max(want.Mode, other.Mode) == exclusive
		},
		Missing: missing, Reorders: true, Common: common,
	}
	table, random := lock.NewTable(), rand.New(rand.NewPCG(seed, 0))
	var h [5]lock.Holder
	var waiting [len(h)]*lock.Request
	for i := range h {
		h[i].Init(family, &lock.Client{ID: uint64(i)}, nil)
	}
	for range 200 {
		i, resource := random.IntN(len(h)), []lock.Resource{x, y}[random.IntN(2)]
		switch action := random.IntN(12); {
		case waiting[i] != nil:
			lines = append(lines, fmt.Sprint(i, table.EndWait(waiting[i])))
			waiting[i] = nil
		case action < 4:
			table.ReleaseTo(&h[i], 0)
		default:
			var outcome lock.Outcome
			outcome, waiting[i] = table.Acquire(&h[i], resource, shared+lock.Mode(action/11), 0)
			lines = append(lines, fmt.Sprint(i, outcome, table.Locks(&h[i])))
		}
	}
	return append(lines, fmt.Sprint(table.All()))
}

func TestCrowdsChangeNoVerdict(t *testing.T) {
	for seed := range uint64(100) {
		got, want := transcript(seed, func(m lock.Mode) bool { return m == shared }), transcript(seed, nil)
		if !slices.Equal(got, want) {
			t.Fatalf("seed %d:\nwith crowds %q\nwithout     %q", seed, got, want)
		}
	}
}
