package schedule

import (
	"slices"
	"sync"
)

// A Verdict answers a question about a schedule.
type Verdict uint8

// A verdict is Undecided if it hangs on how a running transaction ends, or if a search has spent
// its budget.
const (
	Undecided Verdict = iota
	No
	Yes
)

func (v Verdict) String() string { return [...]string{"undecided", "no", "yes"}[v] }

// A Finding is a verdict with its witness.
type Finding struct {
	Verdict Verdict
	Reason  string // for people; the wording may change
	Steps   []int  // the operations that Reason rests on
}

// A Report holds every answer about a schedule.
type Report struct {
	// Each transaction is in one of these, in ascending order.
	Committed, Aborted, Running []Txn

	Serial               Finding
	Precedence           Precedence
	ConflictSerializable Serializability
	ViewSerializable     Serializability

	Recoverable, Cascadeless, Strict Finding

	// Strict locking keeps exclusive locks until the transaction ends, and rigorous keeps all.
	TwoPhase, StrictTwoPhase, RigorousTwoPhase Locking

	// Yes means that the schedule holds the anomaly. The witness is one instance.
	DirtyRead, NonRepeatableRead, LostUpdate, ReadSkew, WriteSkew Finding
}

// Serializability is the answer to whether a schedule is equivalent to a serial one. After a No
// that rests on a cycle, Steps holds two steps for each edge of the cycle.
type Serializability struct {
	Finding
	Orders     [][]Txn // equivalent serial orders; just one for view equivalence
	MoreOrders bool    // Orders lacks some conflict-equivalent ones
	Cycle      []Txn   // each must precede the next, and the last the first
	Shortest   bool    // Cycle is known to be a shortest cycle of the precedence graph
}

// limits bound the size of witnesses and the work of the searches that are not linear. A unit of
// work is one look at a transaction, an operation or an edge.
type limits struct {
	fullGraph int // transactions, for every edge of a graph to be listed
	conflicts int // for every one to be listed
	orders    int
	placement int // operations, for lock placements to be listed

	cycleWork, viewWork, skewWork int
}

var defaultLimits = limits{
	fullGraph: 100, conflicts: 10_000, orders: 24, placement: 1000,
	cycleWork: 3_000_000, viewWork: 10_000_000, skewWork: 20_000_000,
}

// Analyze answers every question, in time close to linear in the schedule's length.
func (s *Schedule) Analyze() *Report { return s.analyze(defaultLimits) }

func (s *Schedule) analyze(l limits) *Report {
	r := new(Report)
	for _, t := range s.txns {
		switch {
		case t.aborted:
			r.Aborted = append(r.Aborted, t.number)
		case t.end == never:
			r.Running = append(r.Running, t.number)
		default:
			r.Committed = append(r.Committed, t.number)
		}
	}
	whole := s.conflictsAmong(s.stepsOfItem)

	// The goroutines only read what they share, and fill different fields.
	var wg sync.WaitGroup
	wg.Go(func() {
		r.Serial = s.serial()
		sources := s.readSources()
		r.Recoverable, r.Strict = s.recoverable(sources), s.strict(whole)
		r.Cascadeless, r.DirtyRead = s.cascadeless(sources)
		r.NonRepeatableRead = s.nonRepeatableRead(sources)
	})
	wg.Go(func() {
		order := whole.Order()
		wg.Go(func() { r.TwoPhase = s.locking(basic, whole, order, l) })
		wg.Go(func() { r.StrictTwoPhase = s.locking(strict, whole, order, l) })
		r.RigorousTwoPhase = s.locking(rigorous, whole, order, l)
	})
	surviving := whole
	if len(r.Aborted) > 0 {
		surviving = s.conflictsAmong(s.survivingSteps())
	}
	components := surviving.Components()
	wg.Go(func() {
		r.LostUpdate = s.lostUpdate(surviving.steps)
		r.ReadSkew, r.WriteSkew = s.skews(components, l.skewWork)
	})
	var listed *conflictGraph
	r.Precedence, listed = s.precedence(surviving, l)
	r.ConflictSerializable = s.conflictSerializable(listed, components, r.Precedence.Reduced, l)
	if orders := r.ConflictSerializable.Orders; orders != nil {
		r.ViewSerializable.Finding = Finding{Verdict: Yes, Reason: "as every conflict-serializable schedule is"}
		r.ViewSerializable.Orders = [][]Txn{slices.Clone(orders[0])}
	} else {
		r.ViewSerializable = s.viewSerializable(surviving.steps, components.Nodes, l)
	}
	wg.Wait()
	return r
}
