package schedule

import (
	"cmp"
	"slices"

	"github.com/isola/isola/internal/graph"
)

// An access sums up all that one transaction does to one item. A missing first step is never and a
// missing last step is none, so "some a precedes some b" is always firstA < lastB.
type access struct {
	txn, item             int32
	first, last           int32
	firstWrite, lastWrite int32
	lastInput             int32 // the last read before firstWrite
}

func (a *access) writes() bool { return a.lastWrite != none }

// firstInput returns the first read, if that comes before the first write.
func (a *access) firstInput() int32 {
	if a.lastInput == none {
		return never
	}
	return a.first
}

// precedes returns a conflict that puts a before b, an access to the same item.
func (a *access) precedes(b *access) (link, bool) {
	if a.first < b.lastWrite {
		return link{a.first, b.lastWrite}, true
	}
	return link{a.firstWrite, b.last}, a.firstWrite < b.last
}

// index derives the rest of a schedule from its operations.
func (s *Schedule) index() {
	s.sortTxns()
	s.stepsOfItem = graph.Group(len(s.items), len(s.ops), func(step int32) int32 { return s.ops[step].item })
	s.stepsOfTxn = graph.Group(len(s.txns), len(s.ops), func(step int32) int32 { return s.ops[step].txn })
	s.accesses = make([]access, 0, len(s.ops))
	latest := slices.Repeat([]int32{none}, len(s.txns))
	for item := range int32(len(s.items)) {
		start := int32(len(s.accesses))
		for _, step := range s.stepsOfItem.Of(item) {
			o := &s.ops[step]
			if latest[o.txn] < start {
				latest[o.txn] = int32(len(s.accesses))
				s.accesses = append(s.accesses, access{txn: o.txn, item: item, first: step, firstWrite: never, lastWrite: none, lastInput: none})
			}
			o.access = latest[o.txn]
			a := &s.accesses[o.access]
			a.last = step
			if o.kind == Write {
				a.firstWrite, a.lastWrite = min(a.firstWrite, step), step
			} else if !a.writes() {
				a.lastInput = step
			}
		}
	}
	s.accessesOfItem = graph.Group(len(s.items), len(s.accesses), func(a int32) int32 { return s.accesses[a].item })
	s.accessesOfTxn = graph.Group(len(s.txns), len(s.accesses), func(a int32) int32 { return s.accesses[a].txn })
}

// sortTxns makes indexes follow numbers, so that the least order is the one a reader expects.
func (s *Schedule) sortTxns() {
	met := s.txns
	byNumber := upTo(len(met))
	slices.SortFunc(byNumber, func(a, b int32) int { return cmp.Compare(met[a].number, met[b].number) })
	s.txns = make([]txn, len(met))
	for i, t := range byNumber {
		s.txns[i] = met[t]
	}
	place := inverse(byNumber)
	for i := range s.ops {
		s.ops[i].txn = place[s.ops[i].txn]
	}
}

// survivingSteps returns the steps on each item, without those of transactions that abort.
func (s *Schedule) survivingSteps() graph.Buckets {
	return graph.Group(len(s.items), len(s.ops), func(step int32) int32 {
		if s.txnAt(step).aborted {
			return none
		}
		return s.ops[step].item
	})
}

func upTo(n int) []int32 {
	all := make([]int32, n)
	for i := range all {
		all[i] = int32(i)
	}
	return all
}

// inverse returns where each number stands in a permutation.
func inverse(permutation []int32) []int32 {
	place := make([]int32, len(permutation))
	for i, v := range permutation {
		place[v] = int32(i)
	}
	return place
}
