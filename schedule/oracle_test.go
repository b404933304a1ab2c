package schedule

import (
	"fmt"
	"iter"
	"maps"
	"slices"
)

// A history answers each question straight from its definition, by trying everything. It shares no
// logic with the analyser.
type history []Op

func (h history) String() string { return fmt.Sprint([]Op(h)) }

func (h history) txns() (txns []Txn) {
	for _, o := range h {
		txns = append(txns, o.Txn)
	}
	slices.Sort(txns)
	return slices.Compact(txns)
}

func (h history) at(kind Kind, t Txn) int {
	if i := slices.Index(h, Op{Kind: kind, Txn: t}); i >= 0 {
		return i
	}
	return never
}

func (h history) end(t Txn) int     { return min(h.at(Commit, t), h.at(Abort, t)) }
func (h history) aborts(t Txn) bool { return h.at(Abort, t) != never }
func (h history) survivors() []Txn  { return slices.DeleteFunc(h.txns(), h.aborts) }

func (h history) conflict(i, j int) bool {
	return i < j && h[i].Txn != h[j].Txn && h[i].Item == h[j].Item && (h[i].Kind == Write || h[j].Kind == Write)
}

// conflicts returns those between transactions that do not abort.
func (h history) conflicts() (all []Conflict) {
	for j := range h {
		for i := range j {
			if h.conflict(i, j) && !h.aborts(h[i].Txn) && !h.aborts(h[j].Txn) {
				all = append(all, Conflict{i, j})
			}
		}
	}
	return all
}

func permutations(txns []Txn) iter.Seq[[]Txn] {
	return func(yield func([]Txn) bool) {
		if len(txns) == 0 {
			yield([]Txn{})
		}
		for i, first := range txns {
			for rest := range permutations(slices.Concat(txns[:i], txns[i+1:])) {
				if !yield(append([]Txn{first}, rest...)) {
					return
				}
			}
		}
	}
}

// run returns the steps of some transactions, one transaction after another.
func (h history) run(order []Txn) (steps []int) {
	for _, t := range order {
		for i, o := range h {
			if o.Txn == t {
				steps = append(steps, i)
			}
		}
	}
	return steps
}

func (h history) serial() bool {
	for order := range permutations(h.txns()) {
		if slices.IsSorted(h.run(order)) {
			return true
		}
	}
	return false
}

func (h history) conflictOrders() (orders [][]Txn) {
	conflicts := h.conflicts()
	for order := range permutations(h.survivors()) {
		if !slices.ContainsFunc(conflicts, func(c Conflict) bool {
			return slices.Index(order, h[c.First].Txn) > slices.Index(order, h[c.Second].Txn)
		}) {
			orders = append(orders, order)
		}
	}
	return orders
}

func (h history) viewEquivalent(order []Txn) bool {
	view := func(steps []int) (seen map[int]int, final map[string]int) {
		seen, final = map[int]int{}, map[string]int{}
		for _, i := range steps {
			switch h[i].Kind {
			case Read:
				seen[i] = final[h[i].Item]
			case Write:
				final[h[i].Item] = i + 1
			}
		}
		return seen, final
	}
	steps := h.run(order)
	serialSeen, serialFinal := view(steps)
	seen, final := view(slices.Sorted(slices.Values(steps)))
	return maps.Equal(seen, serialSeen) && maps.Equal(final, serialFinal)
}

func (h history) viewSerializable() bool {
	for order := range permutations(h.survivors()) {
		if h.viewEquivalent(order) {
			return true
		}
	}
	return false
}

func (h history) source(read int) int {
	for i, o := range slices.Backward(h[:read]) {
		if o.Kind == Write && o.Item == h[read].Item && h.at(Abort, o.Txn) > read {
			return i
		}
	}
	return none
}

// everyReadFromAnother reports whether a rule holds for each read of another transaction's write.
func (h history) everyReadFromAnother(rule func(read int, writer Txn) bool) bool {
	for i, o := range h {
		if w := h.source(i); o.Kind == Read && w != none && h[w].Txn != o.Txn && !rule(i, h[w].Txn) {
			return false
		}
	}
	return true
}

func (h history) recoverable() bool {
	return h.everyReadFromAnother(func(read int, writer Txn) bool {
		return h.aborts(h[read].Txn) || h.at(Commit, writer) < h.at(Commit, h[read].Txn)
	})
}

func (h history) cascadeless() bool {
	return h.everyReadFromAnother(func(read int, writer Txn) bool { return h.at(Commit, writer) < read })
}

func (h history) strict() bool {
	for j := range h {
		for i := range j {
			if h[i].Kind == Write && h.conflict(i, j) && h.end(h[i].Txn) > j {
				return false
			}
		}
	}
	return true
}

// overEndings asks a question of every way in which the running transactions could end.
func (h history) overEndings(holds func(history) bool) Verdict {
	var verdicts []Verdict
	for _, t := range h.txns() {
		if h.end(t) == never {
			for _, kind := range []Kind{Commit, Abort} {
				verdicts = append(verdicts, append(slices.Clip(h), Op{Kind: kind, Txn: t}).overEndings(holds))
			}
		}
	}
	switch verdicts = slices.Compact(verdicts); len(verdicts) {
	case 0:
		return verdictOf(holds(h))
	case 1:
		return verdicts[0]
	}
	return Undecided
}

func verdictOf(holds bool) Verdict {
	if holds {
		return Yes
	}
	return No
}

// does reports whether a transaction has an operation on an item in a range of steps.
func (h history) does(kind Kind, t Txn, item string, from, to int) bool {
	return slices.Contains(h[from:to], Op{kind, t, item})
}

func (h history) nonRepeatableRead(steps ...int) bool {
	i, j := steps[0], steps[len(steps)-1]
	return h[i].Kind == Read && h[i] == h[j] && !h.does(Write, h[i].Txn, h[i].Item, i, j) && h.source(i) != h.source(j)
}

func (h history) lostUpdate(steps ...int) bool {
	read, lost, write := h[steps[0]], h[steps[1]], h[steps[2]]
	return read.Kind == Read && write == Op{Write, read.Txn, read.Item} && h.conflict(steps[0], steps[1]) &&
		!h.does(Read, read.Txn, read.Item, steps[1], steps[2]) && !h.aborts(read.Txn) && !h.aborts(lost.Txn)
}

// crosses reports whether, among some steps, x and y are conflicts in opposite directions on
// different items that match a pattern.
func (h history) crosses(among []int, pattern func(x, y Conflict) bool) bool {
	conflicts := slices.DeleteFunc(h.conflicts(), func(c Conflict) bool {
		return !slices.Contains(among, c.First) || !slices.Contains(among, c.Second)
	})
	for _, x := range conflicts {
		for _, y := range conflicts {
			if h[x.First].Txn == h[y.Second].Txn && h[x.Second].Txn == h[y.First].Txn && h[x.First].Item != h[y.First].Item && pattern(x, y) {
				return true
			}
		}
	}
	return false
}

// readsUnwritten reports whether a step reads an item that its transaction has not written by then.
func (h history) readsUnwritten(step, by int) bool {
	return h[step].Kind == Read && !h.does(Write, h[step].Txn, h[step].Item, 0, by)
}

func (h history) readSkew(among []int) bool {
	return h.crosses(among, func(x, y Conflict) bool {
		return h.readsUnwritten(x.First, x.First) && h.readsUnwritten(y.Second, y.Second)
	})
}

func (h history) writeSkew(among []int) bool {
	return h.crosses(among, func(x, y Conflict) bool {
		return h.readsUnwritten(x.First, len(h)) && h.readsUnwritten(y.First, len(h))
	})
}

// A lockState is a moment in a run under two-phase locking.
type lockState struct {
	step      int
	held      [maxTxns + 1][len(itemNames)]Mode
	shrinking [maxTxns + 1]bool
}

// change makes a lock operation, if the protocol allows it.
func (h history) change(s lockState, p protocol, t Txn, item int, to Mode) (lockState, bool) {
	from, ended := s.held[t][item], h.end(t) < s.step
	s.held[t][item] = to
	if to < from {
		s.shrinking[t] = true
		return s, ended || from < Mode(p)
	}
	for other := range s.held {
		if held := s.held[other][item]; Txn(other) != t && held != Unlocked && max(held, to) == Exclusive {
			return s, false
		}
	}
	return s, to > from && !s.shrinking[t] && !ended
}

func (h history) mayStep(s lockState) bool {
	o := h[s.step]
	return o.Item == "" || s.held[o.Txn][o.Item[0]-itemNames[0]] >= map[Kind]Mode{Read: Shared, Write: Exclusive}[o.Kind]
}

// lockable tries every lock operation at every moment, but for locks that the transaction never needs.
func (h history) lockable(p protocol) bool {
	var useful []Op
	for _, o := range h {
		if o.Item != "" && !slices.Contains(useful, o) {
			useful = append(useful, o)
		}
	}
	seen := map[lockState]bool{}
	var finishes func(lockState) bool
	finishes = func(s lockState) bool {
		for s.step < len(h) && h.mayStep(s) { // putting off a step that can go gains nothing
			s.step++
		}
		if s.step == len(h) || seen[s] {
			return s.step == len(h)
		}
		seen[s] = true
		for _, o := range useful {
			for to := Unlocked; to <= o.Kind.needs(); to++ {
				if next, ok := h.change(s, p, o.Txn, int(o.Item[0]-itemNames[0]), to); ok && finishes(next) {
					return true
				}
			}
		}
		return false
	}
	return finishes(lockState{})
}

// legal replays a placement.
func (h history) legal(p protocol, placement []LockOp) bool {
	var s lockState
	for ; ; s.step++ {
		for ; len(placement) > 0 && placement[0].Before == s.step; placement = placement[1:] {
			l := placement[0]
			item := int(l.Item[0] - itemNames[0])
			next, ok := h.change(s, p, l.Txn, item, l.To)
			if !ok || s.held[l.Txn][item] != l.From {
				return false
			}
			s = next
		}
		if s.step == len(h) {
			break
		}
		if !h.mayStep(s) {
			return false
		}
	}
	return len(placement) == 0 && !slices.ContainsFunc(h.txns(), func(t Txn) bool {
		return h.end(t) != never && slices.Max(s.held[t][:]) != Unlocked
	})
}

// deadlocks runs the earliest step that rigorous locking allows, until none is left or none can go.
func (h history) deadlocks() bool {
	done := make([]bool, len(h))
	busy := func(t Txn, before int) bool {
		return slices.ContainsFunc(h.run([]Txn{t}), func(i int) bool { return i < before && !done[i] })
	}
	blocked := func(j int) bool {
		for i, o := range h {
			if done[i] && h.conflict(min(i, j), max(i, j)) && busy(o.Txn, len(h)) {
				return true
			}
		}
		return busy(h[j].Txn, j)
	}
	for step := 0; step < len(h); step++ {
		if !done[step] && !blocked(step) {
			done[step], step = true, -1
		}
	}
	return slices.Contains(done, false)
}
