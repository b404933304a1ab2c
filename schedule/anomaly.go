package schedule

import (
	"slices"

	"github.com/isola/isola/internal/graph"
)

// nonRepeatableRead finds two reads of an item by one transaction that see different writes, with
// no write of its own between them.
func (s *Schedule) nonRepeatableRead(sources []int32) Finding {
	previous := slices.Repeat([]int32{none}, len(s.accesses))
	for step := range int32(len(s.ops)) {
		o := s.ops[step]
		if o.access == none {
			continue
		}
		before := previous[o.access]
		previous[o.access] = step
		if o.kind != Read || before == none || s.ops[before].kind != Read || sources[before] == sources[step] {
			continue
		}
		if sources[step] > before {
			return s.explain(Yes, "%v changes %s between %v and %v", cite(sources[step]), s.what(step), cite(before), cite(step))
		}
		return s.explain(Yes, "%v undoes what %v saw, before %v", cite(s.txnAt(sources[before]).end), cite(before), cite(step))
	}
	return Finding{Verdict: No}
}

// lostUpdate finds a write by another transaction between a write and its own latest read.
func (s *Schedule) lostUpdate(steps graph.Buckets) Finding {
	lastRead := slices.Repeat([]int32{never}, len(s.accesses))
	for item := range int32(len(s.items)) {
		lastWrite := int32(none)
		for _, step := range steps.Of(item) {
			o := s.ops[step]
			if o.kind == Read {
				lastRead[o.access] = step
				continue
			}
			// If the last write is its own, that one has passed this test with the same read.
			if read := lastRead[o.access]; read < lastWrite && s.ops[lastWrite].txn != o.txn {
				return s.explain(Yes, "%v overwrites %v, which came after %v", cite(step), cite(lastWrite), cite(read))
			}
			lastWrite = step
		}
	}
	return Finding{Verdict: No}
}
