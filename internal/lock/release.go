package lock

import (
	"cmp"
	"slices"

	"github.com/isola/isola/internal/footprint"
)

// releaseChunk is how many locks are freed under one hold of the mutex.
const releaseChunk = 1024

// EndWait returns the answer to a request, withdrawing it if there is none yet. It must be
// called once for each request that Acquire returns.
func (t *Table) EndWait(r *Request) State {
	t.mu.Lock()
	defer t.mu.Unlock()
	if r.state == Waiting {
		t.cancel(r, Withdrawn)
	}
	t.wakeAfter(r)
	if r.state == Granted || r.state == released {
		return Granted
	}
	return r.state
}

// released is the state of a lock that was granted and is no longer in its queue.
const released = Withdrawn + 1

// Release frees the holder's latest lock on a resource, and reports whether it had one.
func (t *Table) Release(h *Holder, resource Resource) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	for i, r := range slices.Backward(h.requests) {
		if r.run != nil {
			if r.Space == resource.Space && t.releaseFromRun(r, resource.Key) {
				return true
			}
		} else if r.Resource == resource && r.state == Granted {
			if h.requests = slices.Delete(h.requests, i, i+1); i > 0 && h.requests[i-1].run != nil {
				h.streak = 0 // a mark may lie just after that run
			}
			t.free(r)
			return true
		}
	}
	return false
}

// ReleaseIf frees those of the holder's locks that drop picks.
func (t *Table) ReleaseIf(h *Holder, drop func(*Request) bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, r := range h.requests {
		t.eachLock(r, func(r *Request) {
			if drop(r) {
				t.free(r)
			}
		})
	}
}

// Mark returns the number of requests that the holder has queued or been granted, for ReleaseTo.
func (t *Table) Mark(h *Holder) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	h.streak = 0 // so that no run grows across the mark
	return len(h.requests)
}

// ReleaseTo frees all but the first mark of the requests that the holder has queued or been granted.
func (t *Table) ReleaseTo(h *Holder, mark int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.freeAll(h, h.requests[mark:])
	h.streak = 0
	if h.requests = slices.Delete(h.requests, mark, len(h.requests)); mark == 0 {
		h.groups = h.groups[:0]
	}
}

// Close frees all of a holder's locks, in the order taken, and refuses it any more.
func (t *Table) Close(h *Holder) {
	t.mu.Lock()
	defer t.mu.Unlock()
	requests := h.requests
	h.closed, h.requests = true, nil
	for ; len(requests) > releaseChunk; requests = requests[releaseChunk:] {
		t.freeAll(h, requests[:releaseChunk])
		t.mu.Unlock()
		t.mu.Lock()
	}
	t.freeAll(h, requests)
}

// freeAll wakes waiters in the order of the locks or, if the family Reorders, of their arrival.
func (t *Table) freeAll(h *Holder, requests []*Request) {
	earlier := len(t.waking)
	t.gathering = true
	for _, r := range requests {
		t.free(r)
	}
	t.gathering = false
	woken := t.waking[earlier:]
	if h.family.Reorders {
		slices.SortFunc(woken, func(a, b *Request) int { return cmp.Compare(a.order, b.order) })
		for _, r := range woken {
			r.answer = t.tick()
		}
	}
	if earlier == 0 && len(woken) > 0 {
		close(woken[0].done)
	}
}

// Discard drops every lock on a resource that has ceased to exist, and ends the waits for it.
func (t *Table) Discard(resource Resource) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for r := t.gather(resource); r != nil; r = r.next {
		if r.state == Waiting {
			t.answer(r, Discarded)
		} else {
			r.state = released
		}
	}
	delete(t.queues, resource)
}

func (t *Table) answer(r *Request, s State) {
	t.Footprints.TouchAllData()
	r.state, r.answer, r.Holder.client.waiting = s, t.tick(), nil
	if t.waking = append(t.waking, r); len(t.waking) == 1 && !t.gathering {
		close(r.done)
	}
}

// wakeAfter lets the next answered request's waiter go, now that r's has.
func (t *Table) wakeAfter(r *Request) {
	i := slices.Index(t.waking, r)
	if t.waking = slices.Delete(t.waking, i, i+1); i == 0 && len(t.waking) > 0 {
		close(t.waking[0].done)
	}
}

func (t *Table) cancel(r *Request, s State) {
	h := r.Holder
	h.groups = slices.DeleteFunc(h.groups, func(g group) bool { return g.order == r.order })
	t.answer(r, s)
	t.dequeue(r)
}

func (t *Table) free(r *Request) {
	if r.state == Granted {
		r.state = released
		t.dequeue(r)
	}
}

func (t *Table) dequeue(r *Request) {
	switch {
	case r.crowd != nil:
		t.leaveCrowd(r)
		return
	case r.run != nil:
		t.freeRun(r)
		return
	}
	t.note(r.Resource, footprint.Write)
	first := t.queues[r.Resource]
	switch {
	case first != r:
		before := first
		for before.next != r {
			before = before.next
		}
		before.next = r.next
	case r.next == nil:
		delete(t.queues, r.Resource)
		return
	default:
		first = r.next
		t.queues[r.Resource] = first
	}
	t.admit(first)
}

// admit grants, in queue order, what no longer has to wait.
func (t *Table) admit(first *Request) {
	var suspects []*Client
	for waiter := first; waiter != nil; waiter = waiter.next {
		if waiter.state != Waiting {
			continue
		}
		if blocker := waiter.firstBlocker(first); blocker == nil {
			t.answer(waiter, Granted)
		} else if c := blocker.Holder.client; c.waiting != nil && waiter.Holder.family.FirstBlockerOnly {
			suspects = append(suspects, c)
		}
	}
	for _, c := range suspects {
		t.breakDeadlocks(c)
	}
}

// SoleAndAwaited reports whether the holder has one lock, and someone is waiting behind it.
func (t *Table) SoleAndAwaited(h *Holder) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(h.requests) == 1 && h.requests[0].next != nil && h.requests[0].next.state == Waiting
}
