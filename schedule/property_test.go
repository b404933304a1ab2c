package schedule

import (
	"flag"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

var (
	seed   = flag.Uint64("seed", 1, "the seed of the random schedules")
	effort = flag.Int("effort", 1, "multiplies the number of random schedules")
)

const (
	maxTxns   = 7
	itemNames = "wxyz"
)

// A shape bounds random schedules.
type shape struct{ txns, items, ops int }

func (s shape) draw(rng *rand.Rand) (h history) {
	txns, items := 2+rng.IntN(s.txns-1), 1+rng.IntN(s.items)
	writes, ends, stays := 0.2+0.7*rng.Float64(), 0.3*rng.Float64(), 0.7*rng.Float64()
	t := Txn(1)
	for range 1 + rng.IntN(s.ops) {
		if rng.Float64() > stays {
			t = Txn(1 + rng.IntN(txns))
		}
		o := Op{Read, t, string(itemNames[rng.IntN(items)])}
		if rng.Float64() < ends {
			o = Op{Kind: []Kind{Commit, Commit, Abort}[rng.IntN(3)], Txn: t}
		} else if rng.Float64() < writes {
			o.Kind = Write
		}
		if h.end(t) == never {
			h = append(h, o)
		}
	}
	return h
}

// A trial is one random schedule with its report.
type trial struct {
	*testing.T
	*Report
	h history
}

func (t trial) require(holds bool, what string, got any) {
	if !holds {
		t.Helper()
		t.Fatalf("seed %d, %v: wrong %s: %+v", *seed, t.h, what, got)
	}
}

func (t trial) verdict(what string, f Finding, want bool) {
	t.Helper()
	t.require(f.Verdict == verdictOf(want), what, f)
}

// forRandom checks each schedule twice: as it is, and by the methods for many transactions.
func forRandom(t *testing.T, n int, draw func(*rand.Rand) history, check func(trial)) {
	t.Helper()
	t.Parallel()
	rng, large := rand.New(rand.NewPCG(*seed, 0)), defaultLimits
	large.fullGraph = 0
	for i := range n * *effort {
		h := draw(rng)
		parsed, err := Parse(strings.Trim(h.String(), "[]"))
		if err != nil {
			t.Fatal(err)
		}
		small := defaultLimits
		small.conflicts *= i % 2
		check(trial{t, parsed.analyze(small), h})
		check(trial{t, parsed.analyze(large), h})
	}
}

// distances gives the length of the shortest path between any two transactions that have one.
func distances(edges [][2]Txn) map[[2]Txn]int {
	d := map[[2]Txn]int{}
	for length, paths := 1, edges; len(paths) > 0; length++ {
		var longer [][2]Txn
		for _, p := range paths {
			if d[p] == 0 {
				d[p] = length
				for _, e := range edges {
					if e[0] == p[1] {
						longer = append(longer, [2]Txn{p[0], e[1]})
					}
				}
			}
		}
		paths = longer
	}
	return d
}

func (t trial) ends(c Conflict) [2]Txn { return [2]Txn{t.h[c.First].Txn, t.h[c.Second].Txn} }

func (t trial) checkCycle(s Serializability) {
	t.require(len(s.Steps) == 2*len(s.Cycle) && len(s.Cycle) > 1, "cycle", s)
	for i, from := range s.Cycle {
		c := Conflict{s.Steps[2*i], s.Steps[2*i+1]}
		t.require(slices.Contains(t.h.conflicts(), c) && t.ends(c) == [2]Txn{from, s.Cycle[(i+1)%len(s.Cycle)]}, "cycle", s)
	}
}

func TestPrecedenceGraph(t *testing.T) {
	forRandom(t, 3000, shape{7, 4, 18}.draw, func(t trial) {
		p, conflicts := t.Precedence, t.h.conflicts()
		var got, want [][2]Txn
		for _, c := range conflicts {
			want = append(want, t.ends(c))
		}
		listed := 0
		for _, e := range p.Edges {
			t.require(!slices.Contains(got, [2]Txn{e.From, e.To}) && len(e.Conflicts) > 0, "edge", e)
			got, listed = append(got, [2]Txn{e.From, e.To}), listed+len(slices.Compact(e.Conflicts))
			for _, c := range e.Conflicts {
				t.require(slices.Contains(conflicts, c) && t.ends(c) == [2]Txn{e.From, e.To}, "edge", e)
			}
		}
		t.require(p.Conflicts == int64(len(conflicts)) && (!p.AllConflicts || listed == len(conflicts)), "count", p)
		d := distances(want)
		t.require(maps.EqualFunc(distances(got), d, func(a, b int) bool { return a == b || p.Reduced }), "reachability", p)

		girth := 0
		for pair, length := range d {
			if pair[0] == pair[1] && (girth == 0 || length < girth) {
				girth = length
			}
		}
		s := t.ConflictSerializable
		t.require(len(s.Cycle) == girth && s.Shortest == (girth > 0), "cycle", s)
		if girth > 0 {
			t.checkCycle(s)
		}
	})
}

func TestSerialOrders(t *testing.T) {
	forRandom(t, 2000, shape{5, 4, 14}.draw, func(t trial) {
		t.verdict("serial", t.Serial, t.h.serial())
		s, orders := t.ConflictSerializable, t.h.conflictOrders()
		t.verdict("conflict-serializable", s.Finding, orders != nil)
		listed := min(len(orders), defaultLimits.orders)
		if t.Precedence.Reduced {
			listed = min(listed, 1)
		}
		t.require(slices.EqualFunc(s.Orders, orders[:listed], slices.Equal) && s.MoreOrders == (listed < len(orders)), "orders", s)
	})
}

func (t trial) checkView() {
	s := t.ViewSerializable
	if s.Verdict == Yes {
		t.require(slices.Equal(slices.Sorted(slices.Values(s.Orders[0])), t.h.survivors()) && t.h.viewEquivalent(s.Orders[0]), "view order", s)
		return
	}
	t.verdict("view-serializable", s.Finding, t.h.viewSerializable())
	if s.Cycle != nil {
		t.checkCycle(s)
	}
}

func TestViewSerializability(t *testing.T) {
	forRandom(t, 2000, shape{5, 3, 14}.draw, trial.checkView)
}

// Few random schedules get past the linear tests. These do, and make the search backtrack: each
// item has one reader and a rival writer, and one transaction makes every final write.
func TestViewSearch(t *testing.T) {
	forRandom(t, 500, func(rng *rand.Rand) (h history) {
		for _, item := range itemNames {
			txns := rng.Perm(4)
			op := func(kind Kind, i int) Op { return Op{kind, Txn(txns[i]), string(item)} }
			h = append(h, op(Write, 0), op(Write, 1), op(Read, 2), Op{Write, 4, string(item)})
		}
		return h
	}, trial.checkView)
}

func TestRecovery(t *testing.T) {
	forRandom(t, 2000, shape{4, 2, 12}.draw, func(t trial) {
		t.require(t.Recoverable.Verdict == t.h.overEndings(history.recoverable), "recoverable", t.Recoverable)
		t.require(t.Cascadeless.Verdict == t.h.overEndings(history.cascadeless), "cascadeless", t.Cascadeless)
		t.require(t.Strict.Verdict == t.h.overEndings(history.strict), "strict", t.Strict)
		t.verdict("dirty read", t.DirtyRead, !t.h.cascadeless())
		for _, f := range []Finding{t.Recoverable, t.Cascadeless} {
			t.require(f.Verdict == Yes || t.h.source(f.Steps[1]) == f.Steps[0], "witness", f)
		}
	})
}

func TestAnomalies(t *testing.T) {
	forRandom(t, 3000, shape{5, 4, 22}.draw, func(t trial) {
		var all []int
		repeats, loses := false, false
		for k := range t.h {
			all = append(all, k)
			for i := range k {
				repeats = repeats || t.h.nonRepeatableRead(i, k)
				for j := i + 1; j < k; j++ {
					loses = loses || t.h.lostUpdate(i, j, k)
				}
			}
		}
		check := func(what string, f Finding, want bool, shows func([]int) bool) {
			t.verdict(what, f, want)
			t.require(!want || shows(f.Steps), what+" witness", f)
		}
		check("non-repeatable read", t.NonRepeatableRead, repeats, func(steps []int) bool { return t.h.nonRepeatableRead(steps...) })
		check("lost update", t.LostUpdate, loses, func(steps []int) bool { return t.h.lostUpdate(steps...) })
		check("read skew", t.ReadSkew, t.h.readSkew(all), t.h.readSkew)
		check("write skew", t.WriteSkew, t.h.writeSkew(all), t.h.writeSkew)
	})
}

// Here the items are busier than the transactions, so the search for skew starts from an item.
func TestSkewOnHotItems(t *testing.T) {
	forRandom(t, 3000, func(rng *rand.Rand) (h history) {
		for txn := range Txn(3) {
			for _, item := range []string{"x", "y", "x", "y"}[:2+rng.IntN(3)] {
				h = append(h, Op{[]Kind{Read, Write}[rng.IntN(2)], txn, item})
			}
		}
		rng.Shuffle(len(h), func(i, j int) { h[i], h[j] = h[j], h[i] })
		return h
	}, func(t trial) {
		all := t.h.run(t.h.txns())
		t.verdict("read skew", t.ReadSkew, t.h.readSkew(all))
		t.verdict("write skew", t.WriteSkew, t.h.writeSkew(all))
	})
}

func (t trial) protocols() map[protocol]Locking {
	return map[protocol]Locking{basic: t.TwoPhase, strict: t.StrictTwoPhase, rigorous: t.RigorousTwoPhase}
}

func TestLockingVerdicts(t *testing.T) {
	forRandom(t, 1000, shape{3, 3, 9}.draw, func(t trial) {
		for p, l := range t.protocols() {
			t.require(l.Verdict == Yes || !t.h.lockable(p), "refusal", l)
		}
	})
}

// With two transactions and no early unlocking, the order of waking cannot matter.
func TestDeadlockOfTwo(t *testing.T) {
	forRandom(t, 2000, shape{2, 3, 10}.draw, func(t trial) {
		t.require((t.RigorousTwoPhase.Deadlock != nil) == t.h.deadlocks(), "deadlock", t.RigorousTwoPhase)
	})
}

// A Yes needs no search to confirm it, so these schedules can be longer.
func TestLockingWitnesses(t *testing.T) {
	forRandom(t, 4000, shape{6, 4, 16}.draw, func(t trial) {
		for p, l := range t.protocols() {
			if l.Verdict == Yes {
				t.require(t.h.legal(p, l.Placement) && l.Deadlock == nil, "placement", l)
				continue
			}
			t.require(t.h.conflict(l.Steps[0], l.Steps[1]), "wait", l)
			if l.Deadlock != nil {
				t.checkDeadlock(l.Deadlock)
			}
		}
	})
}

func (t trial) checkDeadlock(d *Deadlock) {
	stuckAt := map[Txn]int{}
	for _, w := range d.Waits {
		stuckAt[w.Waiter] = w.Step
	}
	for _, w := range d.Waits {
		t.require(t.ends(Conflict{w.Step, w.HeldFor}) == [2]Txn{w.Waiter, w.Holder} &&
			t.h.conflict(min(w.Step, w.HeldFor), max(w.Step, w.HeldFor)) && w.HeldFor < stuckAt[w.Holder], "wait-for edge", d)
	}
	t.require(len(d.Cycle) > 1, "deadlock", d)
	for i, waiter := range d.Cycle {
		t.require(slices.ContainsFunc(d.Waits, func(w Wait) bool {
			return w.Waiter == waiter && w.Holder == d.Cycle[(i+1)%len(d.Cycle)]
		}), "deadlock", d)
	}
}
