package schedule

import (
	"slices"

	"github.com/isola/isola/internal/graph"
)

// A Deadlock is a wait-for graph with a cycle. Its edges lead from waiter to holder, which is the
// opposite way to a precedence graph's.
type Deadlock struct {
	Waits []Wait // above 100 transactions, only those of the cycle
	Cycle []Txn  // each waits for the next, and the last for the first
}

// A Wait is an edge of a wait-for graph.
type Wait struct {
	Waiter, Holder Txn
	Step           int // the waiter's operation
	HeldFor        int // the holder's operation that took the lock
}

// deadlock feeds the schedule to a lock manager. Each transaction asks for a lock when it needs it,
// and gives it up as soon as the protocol allows. One that waits falls behind, and catches up when
// it is granted the lock.
func (s *Schedule) deadlock(p protocol, everyWait bool) *Deadlock {
	m := &lockManager{
		Schedule: s, protocol: p, lastRequest: s.lastRequests(),
		held: make([]Mode, len(s.accesses)), locks: make([]itemLock, len(s.items)), clients: make([]client, len(s.txns)),
	}
	for step, o := range s.ops {
		m.now = int32(step)
		m.resume(o.txn)
	}
	// Running transactions end some time, so a wait for one that is not itself stuck is no deadlock.
	m.now = never
	for t := range int32(len(s.txns)) {
		m.resume(t)
	}
	if !slices.ContainsFunc(m.clients, func(c client) bool { return c.blocked }) {
		return nil
	}
	return m.waitsFor(everyWait)
}

type lockManager struct {
	*Schedule
	protocol    protocol
	lastRequest []int32 // by transaction
	held        []Mode  // by access
	locks       []itemLock
	clients     []client
	runnable    []int32
	now         int32 // the latest step to have arrived
}

type client struct {
	done           int32 // how many of its steps have run
	behind         int32 // the next in the queue where it waits
	blocked, ended bool
}

// An itemLock grants whatever its holders allow, so every wait is for a holder. An upgrade joins no
// queue: it can go on only as the sole holder.
type itemLock struct {
	holders          int32
	sole             int32 // the exclusive or of the holders, which is the holder if there is one
	exclusive        bool
	readers, writers queue
}

type queue struct{ length, head, tail int32 }

func (m *lockManager) push(q *queue, t int32) {
	if q.length++; q.length == 1 {
		q.head = t
	} else {
		m.clients[q.tail].behind = t
	}
	q.tail = t
}

func (m *lockManager) pop(q *queue) (t int32) {
	t, q.head = q.head, m.clients[q.head].behind
	q.length--
	return t
}

// pending returns the step that a transaction would run next.
func (m *lockManager) pending(t int32) int32 { return m.stepsOfTxn.Of(t)[m.clients[t].done] }

// resume runs a transaction, and then all that it wakes.
func (m *lockManager) resume(t int32) {
	m.runnable = append(m.runnable[:0], t)
	for next := 0; next < len(m.runnable); { // it grows meanwhile
		m.run(m.runnable[next])
		next++
	}
}

func (m *lockManager) run(t int32) {
	c := &m.clients[t]
	if c.blocked || c.ended {
		return
	}
	for _, step := range m.stepsOfTxn.Of(t)[c.done:] {
		if step > m.now {
			return
		}
		o := m.ops[step]
		if o.access == none {
			break
		}
		if c.blocked = !m.request(o); c.blocked {
			return
		}
		if c.done++; step == m.lastRequest[t] {
			for _, a := range m.accessesOfTxn.Of(t) {
				m.shrink(a, step)
			}
		} else if step > m.lastRequest[t] {
			m.shrink(o.access, step)
		}
	}
	if c.ended = m.txns[t].end <= m.now; c.ended {
		for _, a := range m.accessesOfTxn.Of(t) {
			m.release(a, Unlocked)
		}
	}
}

func (m *lockManager) request(o op) (granted bool) {
	l, held, want := &m.locks[o.item], m.held[o.access], o.kind.needs()
	switch {
	case held >= want:
		return true
	case want == Shared && !l.exclusive, l.holders == 0, held == Shared && l.holders == 1:
		m.set(o.access, want)
		return true
	case want == Shared:
		m.push(&l.readers, o.txn)
	case held == Unlocked:
		m.push(&l.writers, o.txn)
	}
	return false
}

func (m *lockManager) set(access int32, mode Mode) {
	a := &m.accesses[access]
	l := &m.locks[a.item]
	if m.held[access] == Unlocked {
		l.holders, l.sole = l.holders+1, l.sole^a.txn
	} else if mode == Unlocked {
		l.holders, l.sole = l.holders-1, l.sole^a.txn
	}
	m.held[access], l.exclusive = mode, mode == Exclusive
}

// shrink gives up as much of a lock as its transaction can spare after a step.
func (m *lockManager) shrink(access, step int32) {
	switch a := &m.accesses[access]; {
	case m.held[access] >= Mode(m.protocol) || a.lastWrite > step:
	case a.last > step:
		m.release(access, Shared)
	default:
		m.release(access, Unlocked)
	}
}

func (m *lockManager) release(access int32, to Mode) {
	if m.held[access] <= to {
		return
	}
	m.set(access, to)
	item := m.accesses[access].item
	l := &m.locks[item]
	for l.readers.length > 0 {
		m.grant(m.pop(&l.readers))
	}
	if l.holders == 0 && l.writers.length > 0 {
		m.grant(m.pop(&l.writers))
	} else if l.holders == 1 && m.clients[l.sole].blocked && m.ops[m.pending(l.sole)].item == item {
		m.grant(l.sole)
	}
}

func (m *lockManager) grant(t int32) {
	o := m.ops[m.pending(t)]
	m.set(o.access, o.kind.needs())
	m.clients[t].blocked, m.runnable = false, append(m.runnable, t)
}

// waitsFor describes the transactions that are left. Only they hold locks and all of them wait, so
// following even one wait of each must close a cycle.
func (m *lockManager) waitsFor(everyWait bool) *Deadlock {
	holders := graph.Group(len(m.items), len(m.accesses), func(a int32) int32 {
		if m.held[a] == Unlocked {
			return none
		}
		return m.accesses[a].item
	})
	var links []link
	for t := range int32(len(m.txns)) {
		if !m.clients[t].blocked {
			continue
		}
		step := m.pending(t)
		for _, i := range holders.Of(m.ops[step].item) {
			if a := &m.accesses[i]; a.txn != t {
				l := link{step, a.first}
				if m.held[i] == Exclusive {
					l.second = a.firstWrite
				}
				if links = append(links, l); !everyWait {
					break
				}
			}
		}
	}
	g := m.graphOf(links, graph.Buckets{})
	cycle, _ := graph.ShortestCycle(g, g.Components(), never)
	if !everyWait {
		links = make([]link, len(cycle))
		for i, t := range cycle {
			links[i] = g.links[g.Out(t)[0]]
		}
	}
	d := &Deadlock{Cycle: m.numbers(cycle), Waits: make([]Wait, len(links))}
	for i, l := range links {
		d.Waits[i] = Wait{m.who(l.first), m.who(l.second), int(l.first), int(l.second)}
	}
	return d
}
