package schedule

import "slices"

// readSources gives each read the write that it sees: the item's latest, among those that no abort
// has undone by then. It gives none for the initial value, and for steps that are not reads.
func (s *Schedule) readSources() []int32 {
	sources := slices.Repeat([]int32{none}, len(s.ops))
	var writes []int32
	for item := range int32(len(s.items)) {
		writes = writes[:0]
		for _, step := range s.stepsOfItem.Of(item) {
			if s.ops[step].kind == Write {
				writes = append(writes, step)
				continue
			}
			for i, write := range slices.Backward(writes) {
				if writer := s.txnAt(write); !writer.aborted || writer.end > step {
					sources[step] = write
					break
				}
				writes = writes[:i]
			}
		}
	}
	return sources
}

// dirty reports whether a step comes after another transaction's write, but before that one ends.
func (s *Schedule) dirty(write, step int32) bool {
	return write != none && s.ops[write].txn != s.ops[step].txn && s.txnAt(write).end > step
}

// recoverable is undecided when a running reader could still commit too soon. Were all running
// transactions to abort, no harm would be done.
func (s *Schedule) recoverable(sources []int32) Finding {
	f := Finding{Verdict: Yes, Reason: "no transaction commits before those it has read from"}
	for read := range int32(len(s.ops)) {
		write := sources[read]
		if !s.dirty(write, read) {
			continue
		}
		reader, writer := s.txnAt(read), s.txnAt(write)
		switch {
		case reader.aborted || !writer.aborted && writer.end < reader.end:
		case reader.end != never:
			return s.explain(No, "%v sees %v, and %v comes though %v has not committed", cite(read), cite(write), cite(reader.end), writer.number)
		case f.Verdict == Undecided:
		case writer.aborted:
			f = s.explain(Undecided, "%v sees %v, which is then undone, so %v must abort too", cite(read), cite(write), reader.number)
		default:
			f = s.explain(Undecided, "%v sees %v, so %v may commit only after %v has", cite(read), cite(write), reader.number, writer.number)
		}
	}
	return f
}

// cascadeless answers two questions, since a schedule is cascadeless if it has no dirty read.
func (s *Schedule) cascadeless(sources []int32) (cascadeless, dirtyRead Finding) {
	for read := range int32(len(s.ops)) {
		if write := sources[read]; s.dirty(write, read) {
			return s.explain(No, "%v sees %v, so an abort of %v would spread to %v", cite(read), cite(write), s.who(write), s.who(read)),
				s.explain(Yes, "%v sees %v, which is not committed", cite(read), cite(write))
		}
	}
	return Finding{Verdict: Yes, Reason: "no transaction reads another's uncommitted write"}, Finding{Verdict: No}
}

// strict need look only at neighbouring conflicts: a write between the two steps of a breach would
// be an earlier breach.
func (s *Schedule) strict(g *conflictGraph) Finding {
	l, found := g.earliest(func(l link) bool { return s.ops[l.first].kind == Write && s.dirty(l.first, l.second) })
	if !found {
		return Finding{Verdict: Yes, Reason: "no written item is read or overwritten until its writer has ended"}
	}
	return s.explain(No, "%v follows %v before %v has ended", cite(l.second), cite(l.first), s.who(l.first))
}
