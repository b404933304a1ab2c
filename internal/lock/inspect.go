package lock

import (
	"cmp"
	"slices"
)

// A Lock describes a granted or waiting request at one moment.
type Lock struct {
	Resource
	Mode    Mode
	Client  uint64
	Granted bool
	// Statement is its client's when it was asked for, or zero if it came from Grant.
	Statement uint32
}

func (r *Request) describe() Lock {
	return Lock{r.Resource, r.Mode, r.Holder.client.ID, r.state == Granted, r.statement}
}

// Holders returns the granted locks on a resource.
func (t *Table) Holders(resource Resource) (locks []Lock) {
	t.EachGranted(resource, func(r *Request) { locks = append(locks, r.describe()) })
	return locks
}

// EachGranted visits the granted locks on a resource, under the table's mutex.
func (t *Table) EachGranted(resource Resource, visit func(*Request)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for r := t.gather(resource); r != nil; r = r.next {
		if r.state == Granted {
			visit(r)
		}
	}
}

// Blockers returns the locks that a request is waiting for, in queue order.
func (t *Table) Blockers(r *Request) (locks []Lock) {
	t.mu.Lock()
	defer t.mu.Unlock()
	r.blockers(t.queues[r.Resource], func(other *Request) bool {
		locks = append(locks, other.describe())
		return true
	})
	return locks
}

// All returns every lock, by client, then with objects before records, then by key.
func (t *Table) All() (locks []Lock) {
	t.mu.Lock()
	for resource := range t.crowds {
		t.gather(resource)
	}
	for _, runs := range t.runs {
		for _, r := range runs {
			t.eachLock(r, func(*Request) {})
		}
	}
	for _, first := range t.queues {
		for r := first; r != nil; r = r.next {
			locks = append(locks, r.describe())
		}
	}
	t.mu.Unlock()
	slices.SortStableFunc(locks, func(a, b Lock) int {
		return cmp.Or(cmp.Compare(a.Client, b.Client), cmp.Compare(int64(a.Space), int64(b.Space)), cmp.Compare(a.Key, b.Key))
	})
	return locks
}

// InUse reports whether anyone holds or wants the resource.
func (t *Table) InUse(resource Resource) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.gather(resource) != nil
}

// Locks returns what a holder has been granted, in the order taken.
func (t *Table) Locks(h *Holder) (locks []Lock) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, r := range h.requests {
		t.eachLock(r, func(r *Request) { locks = append(locks, r.describe()) })
	}
	return locks
}

// Answered returns a number that orders ended waits by when they ended, or zero while r waits.
func (t *Table) Answered(r *Request) uint64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	return r.answer
}
