package schedule

import (
	"cmp"
	"slices"
	"strconv"
)

// Locking is the answer to whether a two-phase protocol could have produced a schedule as it
// stands, aborted transactions included.
//
// A read needs a shared or an exclusive lock, and a write an exclusive one. A transaction may take
// a lock before it needs it. It may upgrade until it first gives something up, and downgrade after.
type Locking struct {
	Finding
	// Placement is the lock operations that produce the schedule, in order. It is left out above
	// 1,000 operations.
	Placement []LockOp
	// Deadlock is where the waits lead if each lock is taken when first needed; nil if they end.
	Deadlock *Deadlock
}

// A Mode is how strongly a transaction holds an item.
type Mode uint8

// The modes, weakest first.
const (
	Unlocked Mode = iota
	Shared
	Exclusive
)

// A LockOp changes a transaction's hold on an item.
type LockOp struct {
	Before   int // the step that it comes before; the schedule's length after the last
	Txn      Txn
	Item     string
	From, To Mode
}

// String gives sl1(X) or xl1(X) for a lock, dl1(X) for a downgrade and ul1(X) for an unlock.
func (l LockOp) String() string {
	verb := [...]string{"ul", "sl", "xl"}[l.To]
	if l.From == Exclusive && l.To == Shared {
		verb = "dl"
	}
	return verb + strconv.FormatInt(int64(l.Txn), 10) + "(" + l.Item + ")"
}

func (k Kind) needs() Mode {
	if k == Write {
		return Exclusive
	}
	return Shared
}

// A protocol is the weakest mode of lock that a transaction keeps until it ends.
type protocol Mode

const (
	rigorous = protocol(Shared)
	strict   = protocol(Exclusive)
	basic    = protocol(Exclusive + 1)
)

// neededUntil returns the last step for which a transaction must keep a lock that it needed at step.
func (s *Schedule) neededUntil(p protocol, mode Mode, step int32) int32 {
	if mode >= Mode(p) {
		return s.txnAt(step).end
	}
	return step
}

// releasable returns the first step before which the lock that a step needs may be given up.
func (s *Schedule) releasable(p protocol, step int32) int32 {
	return min(s.neededUntil(p, s.ops[step].kind.needs(), step), never-1) + 1
}

// locking decides by lock points. A transaction's lock point is a moment at which it holds all its
// locks, named by the step that it comes before. For each conflict from T to U, T must unlock
// before U locks. So T's lock point is no later than U's step or U's lock point, and U's lock point
// is after T is done with the lock. Locks can be placed exactly if these bounds leave room.
//
// order is g's topological order.
func (s *Schedule) locking(p protocol, g *conflictGraph, order []int32, l limits) Locking {
	// A transaction that is on a cycle, or behind one, never reaches a lock point.
	earliest := slices.Repeat([]int32{never}, len(s.txns))
	for _, t := range order {
		earliest[t] = 0
	}
	handover := func(l link) int32 { return max(earliest[s.ops[l.first].txn], s.releasable(p, l.first)) }
	for _, t := range order {
		for _, e := range g.Out(t) {
			u := g.Edge(e).To
			earliest[u] = max(earliest[u], handover(g.links[e]))
		}
	}
	wait, waits := g.earliest(func(l link) bool { return handover(l) > l.second })
	if !waits {
		r := Locking{Finding: Finding{Verdict: Yes, Reason: "locks can be placed so that nothing waits"}}
		if len(s.ops) <= l.placement {
			r.Placement = s.placeLocks(p, s.lockPoints(g, order, earliest), order)
		}
		return r
	}
	r := Locking{Deadlock: s.deadlock(p, len(s.txns) <= l.fullGraph)}
	holder := s.ops[wait.first].txn
	if s.releasable(p, wait.first) > wait.second {
		r.Finding = s.explain(No, "%v waits for %v, which keeps its lock for %v until it ends", cite(wait.second), s.who(wait.first), cite(wait.first))
		return r
	}
	cause, _ := g.earliest(func(l link) bool { return s.ops[l.second].txn == holder && handover(l) > wait.second })
	r.Finding = s.explain(No, "%v waits for %v, which cannot give up its lock for %v until it has one for %v, which must wait for %v",
		cite(wait.second), s.who(wait.first), cite(wait.first), cite(cause.second), s.who(cause.first))
	return r
}

// lastRequests gives each transaction's last step that needs a new or a stronger lock.
func (s *Schedule) lastRequests() []int32 {
	last := make([]int32, len(s.txns))
	for _, a := range s.accesses {
		request := a.first
		if a.writes() {
			request = a.firstWrite
		}
		last[a.txn] = max(last[a.txn], request)
	}
	return last
}

// lockPoints puts each as near to the transaction's last request as its bounds allow, so that locks
// are taken early only where they must be.
func (s *Schedule) lockPoints(g *conflictGraph, order, earliest []int32) []int32 {
	points := s.lastRequests()
	for _, t := range slices.Backward(order) {
		points[t] = max(points[t], earliest[t])
		for _, e := range g.Out(t) {
			points[t] = min(points[t], g.links[e].second, points[g.Edge(e).To])
		}
	}
	return points
}

// placeLocks holds each lock from its first use to its last, stretched to reach the lock point.
func (s *Schedule) placeLocks(p protocol, points, order []int32) []LockOp {
	// Between two steps come the unlocks of transactions past their lock points, then the lock
	// points in precedence order, and then the lock for the next step.
	type timed struct {
		LockOp
		turn int32
	}
	var all []timed
	rank := inverse(order)
	for i := range s.accesses {
		a := &s.accesses[i]
		point, held := points[a.txn], Unlocked
		change := func(before int32, to Mode) {
			turn := 2 * rank[a.txn]
			switch {
			case before > point:
				turn = none
			case before < point:
				turn = never
			case to < held:
				turn++
			}
			all = append(all, timed{LockOp{int(before), s.txns[a.txn].number, s.items[a.item], held, to}, turn})
			held = to
		}
		if !a.writes() || a.first < min(a.firstWrite, point) {
			change(min(a.first, point), Shared)
		}
		unlock := s.neededUntil(p, Shared, a.last)
		if a.writes() {
			change(min(a.firstWrite, point), Exclusive)
			downgrade := s.neededUntil(p, Exclusive, a.lastWrite)
			if unlock = max(unlock, downgrade); downgrade < unlock && point <= unlock {
				change(max(downgrade+1, point), Shared)
			}
		}
		if unlock != never {
			change(max(unlock+1, point), Unlocked)
		}
	}
	slices.SortStableFunc(all, func(a, b timed) int { return cmp.Or(cmp.Compare(a.Before, b.Before), cmp.Compare(a.turn, b.turn)) })
	placement := make([]LockOp, len(all))
	for i, t := range all {
		placement[i] = t.LockOp
	}
	return placement
}
