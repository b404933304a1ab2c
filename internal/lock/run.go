package lock

import (
	"maps"
	"slices"
	"sort"
)

const (
	// minStreak is how many like locks in a row show that a holder is scanning.
	minStreak = 64
	// maxRuns bounds the runs of a space, all of which every request in it must look at.
	maxRuns = 16
	// maxRunBytes keeps a run's offsets within 32 bits.
	maxRunBytes = 1 << 30
)

// A run is locks of one mode that a statement took on ascending keys, which nobody else had asked
// for. A scan of a million rows then costs their keys, not a million requests and queues. One
// request stands for the run among its holder's, and gives its space, mode, statement and order.
//
// Invariant: a key is packed in at most one run, and then has no queue or crowd. Whatever looks
// for a queue unpacks the key first, so runs change no verdict.
type run struct {
	keys     []byte
	ends     []uint32
	unpacked map[int]*Request // by position; these live on as ordinary requests
}

func (u *run) key(i int) []byte {
	if i == 0 {
		return u.keys[:u.ends[0]]
	}
	return u.keys[u.ends[i-1]:u.ends[i]]
}

func (u *run) endsBelow(key string) bool {
	return len(u.ends) == 0 || string(u.key(len(u.ends)-1)) < key
}

func (u *run) find(key string) (i int, found bool) {
	if u.endsBelow(key) || key < string(u.key(0)) {
		return 0, false
	}
	i = sort.Search(len(u.ends), func(i int) bool { return string(u.key(i)) >= key })
	return i, string(u.key(i)) == key
}

// pack grants a lock on a resource that has no queue, if it continues a streak.
func (t *Table) pack(h *Holder, resource Resource, mode Mode) bool {
	if len(h.requests) == 0 || t.Footprints != nil { // which must hear of each lock's release
		return false
	}
	last := h.requests[len(h.requests)-1]
	if last.Space != resource.Space || last.Mode != mode || last.statement != h.client.Statement.Load() || last.Key >= resource.Key ||
		last.run != nil && (!last.run.endsBelow(resource.Key) || len(last.run.keys) > maxRunBytes) {
		h.streak = 0
		return false
	}
	if last.run != nil && h.streak == 0 { // it has been cut short
		return false
	}
	if h.streak++; h.streak < minStreak || last.run == nil && len(t.runs[resource.Space]) >= maxRuns {
		return false
	}
	if last.run == nil {
		last = &Request{Resource: Resource{Space: resource.Space}, Holder: h, Mode: mode, state: Granted, statement: last.statement, run: &run{}}
		t.enrol(last, false)
		t.runs[last.Space] = append(t.runs[last.Space], last)
	}
	u := last.run
	u.keys = append(u.keys, resource.Key...)
	u.ends = append(u.ends, uint32(len(u.keys)))
	return true
}

// packed returns the request whose run has a resource packed, if any, and the position there.
func (t *Table) packed(resource Resource) (*Request, int) {
	for _, r := range t.runs[resource.Space] {
		if i, found := r.run.find(resource.Key); found && r.run.unpacked[i] == nil {
			return r, i
		}
	}
	return nil, 0
}

// unpack returns the lock at a position in r's run as a request of its own.
func (t *Table) unpack(r *Request, i int) *Request {
	u := r.run
	if u.unpacked == nil {
		u.unpacked = map[int]*Request{}
	}
	if u.unpacked[i] == nil {
		single := &Request{Resource: Resource{r.Space, string(u.key(i))}, Holder: r.Holder, Mode: r.Mode, state: Granted, statement: r.statement, order: r.order}
		u.unpacked[i], t.queues[single.Resource] = single, single
	}
	return u.unpacked[i]
}

// queue returns the first request in a resource's queue, leaving any crowd apart.
func (t *Table) queue(resource Resource) *Request {
	if r, i := t.packed(resource); r != nil {
		return t.unpack(r, i)
	}
	return t.queues[resource]
}

// eachLock visits the granted locks that r is or stands for.
func (t *Table) eachLock(r *Request, visit func(*Request)) {
	if r.run == nil {
		if r.state == Granted {
			visit(r)
		}
		return
	}
	for i := range r.run.ends {
		t.eachLock(t.unpack(r, i), visit)
	}
}

// releaseFromRun frees the lock on a key in r's run, and reports whether there was one.
func (t *Table) releaseFromRun(r *Request, key string) bool {
	u := r.run
	i := len(u.ends) - 1
	if i >= 0 && string(u.key(i)) == key && u.unpacked[i] == nil {
		u.keys, u.ends = u.keys[:len(u.keys)-len(key)], u.ends[:i]
		return true
	}
	i, found := u.find(key)
	if !found || t.unpack(r, i).state != Granted {
		return false
	}
	t.free(u.unpacked[i])
	return true
}

func (t *Table) freeRun(r *Request) {
	if t.runs[r.Space] = slices.DeleteFunc(t.runs[r.Space], func(other *Request) bool { return other == r }); len(t.runs[r.Space]) == 0 {
		delete(t.runs, r.Space)
	}
	for _, i := range slices.Sorted(maps.Keys(r.run.unpacked)) {
		t.free(r.run.unpacked[i])
	}
}
