// Package footprint records what a step touches in a database, so that a search of interleavings
// can tell which steps commute.
//
// Two steps whose footprints do not conflict give the same results, and leave the same state, in
// either order. Whatever is not described here in detail conflicts with everything.
package footprint

import (
	"slices"
	"sync"
)

// A Kind is a sort of shared state.
type Kind uint8

// The kinds. An object of each is named by a number, such as its index's ID.
const (
	Entries Kind = iota
	Counter
	Locks
	Commits // which transactions have committed; there is one such object
)

// A Mode is a way to touch something. Two reads commute, and so do two additions.
type Mode uint8

// The modes.
const (
	Read Mode = iota
	Add
	Write
)

// An access touches an object's keys from low to high, both included.
type access struct {
	kind      Kind
	mode      Mode
	object    uint64
	low, high string
}

func (a access) conflicts(b access) bool {
	return a.kind == b.kind && a.object == b.object && (a.mode != b.mode || a.mode == Write) && a.low <= b.high && b.low <= a.high
}

// maxAccesses bounds the cost of comparing two footprints. A larger one counts as all data.
const maxAccesses = 512

// A Footprint is what one step touched. The zero value touches nothing.
type Footprint struct {
	// Everything is set if it conflicts with any step.
	Everything bool
	// allData is set if it conflicts with any step that touches something. A plain BEGIN does not.
	allData bool
	// Queued is set if it took a place in the order of lockers, and Waited if it had to wait for a
	// lock. That order breaks ties among those whom a waiter waits for, and does nothing else.
	Queued, Waited bool

	accesses []access
}

func (f Footprint) empty() bool { return !f.allData && !f.Queued && len(f.accesses) == 0 }

// Conflicts reports whether the order of two steps may matter, the order of lockers aside.
func (f Footprint) Conflicts(g Footprint) bool {
	return f.Everything || g.Everything || f.allData && !g.empty() || g.allData && !f.empty() || slices.ContainsFunc(f.accesses, func(a access) bool {
		return slices.ContainsFunc(g.accesses, a.conflicts)
	})
}

// Equal reports whether two steps touched the same things.
func (f Footprint) Equal(g Footprint) bool {
	return f.Everything == g.Everything && f.allData == g.allData && slices.Equal(f.accesses, g.accesses)
}

// A Recorder collects the footprint of the running step. A nil one records nothing, at no cost.
type Recorder struct {
	mu        sync.Mutex
	step      Footprint
	snapshots []any // taken in this step, and not yet released
}

func (r *Recorder) update(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
}

// Touch records an access to an object's keys from low to high, both included.
func (r *Recorder) Touch(kind Kind, mode Mode, object uint64, low, high string) {
	if r != nil {
		r.add(access{kind, mode, object, low, high})
	}
}

func (r *Recorder) add(a access) {
	r.update(func() {
		switch f := &r.step; {
		case f.Everything || f.allData || slices.Contains(f.accesses, a):
		case len(f.accesses) == maxAccesses:
			f.allData = true
		default:
			f.accesses = append(f.accesses, a)
		}
	})
}

// TouchEverything makes the step conflict with every other.
func (r *Recorder) TouchEverything() {
	if r != nil {
		r.update(func() { r.step.Everything = true })
	}
}

// TouchAllData makes the step conflict with every other that touches anything. It is not for a
// step that changes definitions or variables, or that looks at other sessions.
func (r *Recorder) TouchAllData() {
	if r != nil {
		r.update(func() { r.step.allData = true })
	}
}

// Queue records that the step took a place in the order of lockers.
func (r *Recorder) Queue() {
	if r != nil {
		r.update(func() { r.step.Queued = true })
	}
}

// Wait records that the step had to wait for a lock.
func (r *Recorder) Wait() {
	if r != nil {
		r.update(func() { r.step.Waited, r.step.allData = true, true })
	}
}

// Hold records that a snapshot was taken. If it outlives the step, then any commit may matter to
// it. If not, the step's reads say which ones do.
func (r *Recorder) Hold(snapshot any) {
	if r != nil {
		r.update(func() { r.snapshots = append(r.snapshots, snapshot) })
	}
}

// Release records that a snapshot has ended.
func (r *Recorder) Release(snapshot any) {
	if r != nil {
		r.update(func() { r.snapshots = slices.DeleteFunc(r.snapshots, func(s any) bool { return s == snapshot }) })
	}
}

// Take returns what has been touched since the last call.
func (r *Recorder) Take() (f Footprint) {
	if r == nil {
		return Footprint{Everything: true}
	}
	r.update(func() {
		if f = r.step; f.Everything || f.allData {
			f.accesses = nil
		} else if len(r.snapshots) > 0 {
			f.accesses = append(f.accesses, access{kind: Commits, mode: Read})
		}
		r.step, r.snapshots = Footprint{}, nil
	})
	return f
}
