package lock

import (
	"cmp"
	"slices"

	"github.com/isola/isola/internal/footprint"
)

// maxCrowdLocks is how many locks a holder may have and still join crowds, where finding out
// what it holds already means looking through all of them.
const maxCrowdLocks = 32

// A crowd is the granted requests in common modes that stay out of a resource's queue. Every
// statement locks its tables in such a mode, and walking a queue of them all made each statement's
// cost grow with the number of sessions.
//
// Invariant: a resource has a crowd only while its queue holds nothing but common modes. So
// nobody waits for a member, and whatever needs the whole queue calls gather first.
type crowd struct{ members []*Request }

// canJoinCrowd reports whether a request is sure to be granted at once.
func (h *Holder) canJoinCrowd(t *Table, resource Resource, mode Mode) bool {
	common := h.family.Common
	if common == nil || !common(mode) || len(h.requests) >= maxCrowdLocks {
		return false
	}
	for r := t.queue(resource); r != nil; r = r.next {
		if !common(r.Mode) {
			return false
		}
	}
	return true
}

func (t *Table) joinCrowd(h *Holder, resource Resource, mode Mode) Outcome {
	for _, held := range h.requests {
		if held.Resource == resource && held.state == Granted && h.family.Missing(mode, held.Mode) == 0 {
			return Held
		}
	}
	t.note(resource, footprint.Add)
	t.Footprints.Queue()
	c := t.crowds[resource]
	if c == nil {
		if c, t.spareCrowd = t.spareCrowd, nil; c == nil {
			c = &crowd{}
		}
		t.crowds[resource] = c
	}
	r := &Request{Resource: resource, Holder: h, Mode: mode, state: Granted, statement: h.client.Statement.Load(), order: t.tick(), crowd: c, seat: int32(len(c.members))}
	c.members, h.requests = append(c.members, r), append(h.requests, r)
	return Acquired
}

func (t *Table) leaveCrowd(r *Request) {
	t.note(r.Resource, footprint.Add)
	c, last := r.crowd, len(r.crowd.members)-1
	c.members[r.seat] = c.members[last]
	c.members[r.seat].seat = r.seat
	if c.members = slices.Delete(c.members, last, last+1); last == 0 {
		delete(t.crowds, r.Resource)
		t.spareCrowd = c
	}
}

// gather moves a resource's crowd to the end of its queue, and returns the first in that.
func (t *Table) gather(resource Resource) *Request {
	t.note(resource, footprint.Write)
	first, c := t.queue(resource), t.crowds[resource]
	if c == nil {
		return first
	}
	end := &first
	for *end != nil {
		end = &(*end).next
	}
	slices.SortFunc(c.members, func(a, b *Request) int { return cmp.Compare(a.order, b.order) })
	for _, r := range c.members {
		r.crowd, *end, end = nil, r, &r.next
	}
	delete(t.crowds, resource)
	t.queues[resource] = first
	return first
}
