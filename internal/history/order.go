package history

import (
	"fmt"
	"slices"
	"strings"
)

// A moment is a transaction's start or commit, a statement's snapshot, or a tick of the clock.
type moment int32

// A reason is why one moment comes before another.
type reason int

const (
	passed    reason = iota // time did
	overwrote               // ww
	saw                     // wr
	missed                  // rw, an anti-dependency
)

type edge struct {
	from, to moment
	reason   reason
	// Unless time merely passed, the key and the two transactions.
	key, earlier, later int
}

// An order is what is known of which moments come before which.
type order struct {
	moments int
	edges   []edge
}

func (o *order) add(e edge) { o.edges = append(o.edges, e) }

func (o *order) newMoment() moment {
	o.moments++
	return moment(o.moments - 1)
}

func (o *order) after(m moment) moment {
	next := o.newMoment()
	o.add(edge{from: m, to: next})
	return next
}

// cycle returns the shortest cycle through some moment, or nil if there is none.
func (o *order) cycle() []*edge {
	out, ahead := make([][]*edge, o.moments), make([]int, o.moments)
	for i, e := range o.edges {
		out[e.from] = append(out[e.from], &o.edges[i])
		ahead[e.to]++
	}
	var placed []moment
	for m, n := range ahead {
		if n == 0 {
			placed = append(placed, moment(m))
		}
	}
	for i := 0; i < len(placed); i++ {
		for _, e := range out[placed[i]] {
			if ahead[e.to]--; ahead[e.to] == 0 {
				placed = append(placed, e.to)
			}
		}
	}
	if len(placed) == o.moments {
		return nil
	}
	// Each moment left has another one left before it, so walking back ends up on a cycle.
	before := make([]moment, o.moments)
	var m moment
	for _, e := range o.edges {
		if ahead[e.from] > 0 {
			before[e.to], m = e.from, e.to
		}
	}
	for range o.moments {
		m = before[m]
	}
	return shortestCycle(out, m)
}

func shortestCycle(out [][]*edge, through moment) []*edge {
	via := make([]*edge, len(out))
	for queue := []moment{through}; via[through] == nil; queue = queue[1:] {
		for _, e := range out[queue[0]] {
			if via[e.to] == nil {
				via[e.to], queue = e, append(queue, e.to)
			}
		}
	}
	cycle := []*edge{via[through]}
	for e := via[through]; e.from != through; {
		e = via[e.from]
		cycle = append(cycle, e)
	}
	slices.Reverse(cycle)
	return cycle
}

// describe names a cycle as Adya does.
func (c *checker) describe(cycle []*edge) *Anomaly {
	var evidence strings.Builder
	counts, keys := map[reason]int{}, map[int]bool{}
	for _, e := range cycle {
		if e.reason != passed {
			counts[e.reason]++
			keys[e.key] = true
			fmt.Fprintf(&evidence, "\nT%d %s T%d on key %d, which ends as %v\n  T%[1]d: %+[6]v\n  T%[3]d: %+[7]v",
				e.earlier, [...]string{overwrote: "-ww->", saw: "-wr->", missed: "-rw->"}[e.reason], e.later,
				e.key, c.final[e.key], c.txns[e.earlier], c.txns[e.later])
		}
	}
	name := "G0"
	switch {
	case counts[missed] > 1:
		name = "G2"
	case counts[missed] == 1 && counts[saw] == 0 && counts[overwrote] > 0 && len(keys) == 1:
		name = "lost update"
	case counts[missed] == 1:
		name = "G-single"
	case counts[saw] > 0:
		name = "G1c"
	}
	return &Anomaly{name, evidence.String()}
}
