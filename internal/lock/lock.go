// Package lock decides who may hold a resource, who must wait, and who loses a deadlock.
//
// One table holds every lock: on records, gaps, tables and names. What the modes mean is a
// [Family]'s business. The table only gives verdicts and never blocks: a request that must wait is
// returned to its caller, who waits on [Request.Done] in whatever way it likes.
package lock

import (
	"slices"
	"sync/atomic"

	"github.com/isola/isola/internal/footprint"
	"github.com/isola/isola/internal/halt"
)

// A Resource is something to lock, such as one key of one index.
type Resource struct {
	Space uint64
	Key   string
}

// A Mode is a way to hold a resource; zero is none.
type Mode uint8

// A Family is the rules for a kind of lock. A resource belongs to one family, and a deadlock is
// only found among the waits of one family.
type Family struct {
	// Blocks reports whether want must wait for other, a request of another client that is
	// granted or waiting, and ahead of want in the queue or behind it.
	Blocks func(want, other *Request, ahead bool) bool
	// Missing returns what is left to acquire of want for a holder that has held.
	Missing func(want, held Mode) Mode
	// Weight ranks the waiting requests on a cycle; the lightest is the victim.
	Weight func(waiting *Request) int
	// FirstBlockerOnly follows only the first lock that a request waits for. A cycle through
	// another is then found when that one becomes the first.
	FirstBlockerOnly bool
	// Reorders serves waiters in order of arrival, but lets one go before another where that avoids
	// a deadlock. If none does, the request that closed the cycle is the victim, and Weight is unused.
	Reorders bool
	// Common, unless nil, picks modes that many hold at once and that never block each other.
	Common func(Mode) bool
}

// A Client is a thread of control. It waits for one request at a time and never for itself.
type Client struct {
	ID uint64
	// Statement numbers what it is running, so that a lock can tell what took it.
	Statement atomic.Uint32
	cycle     []Wait // of the deadlock that it last lost
	waiting   *Request
	visited   uint64 // the latest search that came here
}

// A Holder is a set of one client's locks that end together.
type Holder struct {
	// Work is what its owner has done besides locking, for Family.Weight.
	Work atomic.Int64
	// Owner is whatever the caller keeps about the holder.
	Owner any

	family   *Family
	client   *Client
	requests []*Request
	groups   []group
	streak   int // how many of its latest locks were alike, on ascending keys
	closed   bool
}

// A group is a holder's locks of one mode in one space. As in InnoDB, a request that waits or
// meets a waiter starts a group of its own; any other joins its group and takes its place in the queue.
type group struct {
	space uint64
	mode  Mode
	order uint64
}

// Init prepares an unused holder.
func (h *Holder) Init(f *Family, c *Client, owner any) { h.family, h.client, h.Owner = f, c, owner }

// Client returns the ID of the holder's client.
func (h *Holder) Client() uint64 { return h.client.ID }

// Groups returns the number of lock groups. It is for Family.Weight.
func (h *Holder) Groups() int { return len(h.groups) }

// State is where a request stands.
type State uint8

// The states. All but Waiting are final answers to a wait.
const (
	Waiting State = iota
	Granted
	Deadlocked // chosen as the victim
	Discarded  // the resource is gone, so look again
	Withdrawn
)

// A Request is one lock, held or wanted.
type Request struct {
	Resource
	Holder *Holder
	Mode   Mode

	state     State
	statement uint32 // zero if another recorded it
	seat      int32  // its place in crowd
	crowd     *crowd // unless nil, it is there and not in the queue
	run       *run   // unless nil, it stands for these locks and is in no queue
	order     uint64 // of its group, or of its arrival if the family Reorders
	next      *Request
	done      chan struct{}
	answer    uint64 // when the wait ended
}

// Granted reports whether the lock is held. It is for a Family's functions.
func (r *Request) Granted() bool { return r.state == Granted }

// Done is closed when the wait is over and it is the waiter's turn.
func (r *Request) Done() <-chan struct{} { return r.done }

// A Table holds the locks of one database. Its mutex guards every Client, Holder and Request too;
// nothing that blocks or scans an index runs under it.
type Table struct {
	// Footprints, if set before first use, is told of every use of a queue.
	Footprints *footprint.Recorder

	mu     halt.Mutex
	queues map[Resource]*Request // the first of a list in order of group
	crowds map[Resource]*crowd
	runs   map[uint64][]*Request // by space
	clock  uint64
	// spareCrowd is an empty one, which a lone client would otherwise allocate for each statement.
	spareCrowd *crowd
	// waking holds the answered requests whose waiters have yet to call EndWait. Only the first is
	// woken, so that they start in order: Go would run the last woken first.
	waking []*Request
	// gathering is set while none is to be woken yet, because more may come before it.
	gathering bool
}

// NewTable returns a table with no locks.
func NewTable() *Table {
	return &Table{queues: map[Resource]*Request{}, crowds: map[Resource]*crowd{}, runs: map[uint64][]*Request{}}
}

// HaltWith has a panic under the mutex trip a switch. It must come before first use.
func (t *Table) HaltWith(s *halt.Switch) { t.mu.Switch = s }

func (t *Table) note(r Resource, mode footprint.Mode) {
	t.Footprints.Touch(footprint.Locks, mode, r.Space, r.Key, r.Key)
}

func (t *Table) tick() uint64 {
	t.clock++
	return t.clock
}

// Options change how Acquire treats a request.
type Options uint8

// The options.
const (
	// Implicit records nothing if there is no conflict: the write that follows stands for the lock.
	Implicit Options = 1 << iota
	// NoWait records nothing if there is one.
	NoWait
)

// Outcome is the answer to Acquire.
type Outcome uint8

// The outcomes.
const (
	Held     Outcome = iota // nothing new was needed
	Acquired                // newly granted
	Blocked                 // there is a conflict
)

// Acquire asks for a lock. If it is Blocked, then unless NoWait is given the request is queued and
// returned, perhaps already chosen as a deadlock's victim; the caller must pass it to EndWait.
func (t *Table) Acquire(h *Holder, resource Resource, mode Mode, o Options) (Outcome, *Request) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if o&Implicit == 0 && h.canJoinCrowd(t, resource, mode) {
		return t.joinCrowd(h, resource, mode), nil
	}
	if r, _ := t.packed(resource); r != nil && r.Holder == h && h.family.Missing(mode, r.Mode) == 0 {
		return Held, nil
	}
	first := t.gather(resource)
	switch {
	case first == nil && o&Implicit != 0:
		return Held, nil
	case first == nil && t.pack(h, resource, mode):
		return Acquired, nil
	}
	if mode = h.missing(first, mode); mode == 0 {
		return Held, nil
	}
	r := &Request{Resource: resource, Holder: h, Mode: mode, statement: h.client.Statement.Load()}
	if h.family.Reorders {
		r.next = r.overtaken(first)
	}
	if r.firstBlocker(first) == nil {
		if o&Implicit != 0 {
			return Held, nil
		}
		r.state = Granted
		t.enqueue(r, first)
		return Acquired, nil
	}
	if o&NoWait != 0 {
		return Blocked, nil
	}
	t.Footprints.Wait()
	r.done, h.client.waiting = make(chan struct{}), r
	if t.enqueue(r, first); h.family.Reorders {
		t.untangle(h.client)
	} else {
		t.breakDeadlocks(h.client)
	}
	return Blocked, r
}

// Grant records a lock that the holder has by other means, unless the holder has ended.
func (t *Table) Grant(h *Holder, resource Resource, mode Mode) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if first := t.gather(resource); h.missing(first, mode) != 0 {
		t.grant(h, resource, mode, first, 0)
	}
}

func (t *Table) grant(h *Holder, resource Resource, mode Mode, first *Request, statement uint32) {
	if !h.closed {
		t.enqueue(&Request{Resource: resource, Holder: h, Mode: mode, state: Granted, statement: statement}, first)
	}
}

func (h *Holder) missing(first *Request, mode Mode) Mode {
	for r := first; r != nil && mode != 0; r = r.next {
		if r.Holder == h && r.state == Granted {
			if rest := h.family.Missing(mode, r.Mode); rest != mode {
				return h.missing(first, rest)
			}
		}
	}
	return mode
}

// blockers visits the requests that r waits for, or would if it joined the queue before r.next.
func (r *Request) blockers(first *Request, visit func(*Request) bool) {
	ahead := true
	for other := first; other != nil; other = other.next {
		ahead = ahead && other != r && other != r.next
		if other.Holder.client != r.Holder.client && r.Holder.family.Blocks(r, other, ahead) && !visit(other) {
			return
		}
	}
}

func (r *Request) firstBlocker(first *Request) (blocker *Request) {
	r.blockers(first, func(other *Request) bool {
		blocker = other
		return false
	})
	return blocker
}

// enrol adds a request to its holder's, and gives it its order.
func (t *Table) enrol(r *Request, contended bool) {
	h := r.Holder
	if h.requests = append(h.requests, r); h.family.Reorders {
		r.order = t.tick()
		return
	}
	i := slices.IndexFunc(h.groups, func(g group) bool {
		return g.space == r.Space && g.mode == r.Mode && (h.client.waiting == nil || h.client.waiting.order != g.order)
	})
	if contended || i < 0 {
		i, h.groups = len(h.groups), append(h.groups, group{r.Space, r.Mode, t.tick()})
	}
	r.order = h.groups[i].order
}

func (t *Table) enqueue(r, first *Request) {
	t.note(r.Resource, footprint.Write)
	t.Footprints.Queue()
	contended := r.state == Waiting
	for other := first; other != nil && !contended; other = other.next {
		contended = other.state == Waiting
	}
	if t.enrol(r, contended); r.Holder.family.Reorders {
		t.linkBeforeNext(r, first)
		return
	}
	if first == nil || first.order > r.order {
		r.next, t.queues[r.Resource] = first, r
		return
	}
	for first.next != nil && first.next.order <= r.order {
		first = first.next
	}
	r.next, first.next = first.next, r
}

// Inherit gives each holder of a lock or request on from the lock on to that translate names, if any.
func (t *Table) Inherit(from, to Resource, translate func(*Request) Mode) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.note(from, footprint.Write)
	t.note(to, footprint.Write)
	for r := t.queue(from); r != nil; r = r.next {
		if mode := translate(r); mode != 0 && !t.has(r.Holder, to, mode) {
			t.grant(r.Holder, to, mode, t.queue(to), r.statement)
		}
	}
}

func (t *Table) has(h *Holder, resource Resource, mode Mode) bool {
	for r := t.queue(resource); r != nil; r = r.next {
		if r.Holder == h && r.Mode == mode && r.state == Granted {
			return true
		}
	}
	return false
}

// Reassign moves a holder that is not waiting to another client.
func (t *Table) Reassign(h *Holder, c *Client) {
	t.mu.Lock()
	defer t.mu.Unlock()
	h.client = c
}
