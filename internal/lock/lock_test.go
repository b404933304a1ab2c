package lock_test

import (
	"testing"

	"github.com/isola/isola/internal/lock"
)

const (
	shared lock.Mode = 1 + iota
	exclusive
)

func missing(want, held lock.Mode) lock.Mode {
	if held >= want {
		return 0
	}
	return want
}

func holders(firstBlockerOnly bool, n int) []*lock.Holder {
	family := &lock.Family{
		Blocks: func(want, other *lock.Request, ahead bool) bool {
			return ahead && max(want.Mode, other.Mode) == exclusive
		},
		Missing:          missing,
		Weight:           func(r *lock.Request) int { return int(r.Holder.Work.Load()) },
		FirstBlockerOnly: firstBlockerOnly,
	}
	all := make([]*lock.Holder, n)
	for i := range all {
		all[i] = &lock.Holder{}
		all[i].Init(family, &lock.Client{ID: uint64(i)}, nil)
	}
	return all
}

var x, y = lock.Resource{Key: "x"}, lock.Resource{Key: "y"}

func isDone(r *lock.Request) bool {
	select {
	case <-r.Done():
		return true
	default:
		return false
	}
}

func TestWaitersGoInOrder(t *testing.T) {
	table, h := lock.NewTable(), holders(false, 4)
	table.Acquire(h[0], x, shared, 0)
	_, writer := table.Acquire(h[1], x, exclusive, 0)
	_, first := table.Acquire(h[2], x, shared, 0)
	_, second := table.Acquire(h[3], x, shared, 0)
	if first == nil || second == nil {
		t.Fatal("a reader overtook a waiting writer")
	}
	if state := table.EndWait(writer); state != lock.Withdrawn {
		t.Fatalf("the writer that gave up has state %d", state)
	}
	if !isDone(first) || isDone(second) {
		t.Fatal("the first reader must wake alone")
	}
	if table.EndWait(first) != lock.Granted || !isDone(second) || table.EndWait(second) != lock.Granted {
		t.Fatal("both readers must get the lock, the second after the first")
	}
}

// The cycle runs through the second of two readers, so InnoDB's search finds it only when the first leaves.
func TestWhenADeadlockIsFound(t *testing.T) {
	for _, firstBlockerOnly := range []bool{false, true} {
		table, h := lock.NewTable(), holders(firstBlockerOnly, 3)
		h[2].Work.Store(1)
		table.Acquire(h[0], x, shared, 0)
		table.Acquire(h[1], x, shared, 0)
		table.Acquire(h[2], y, exclusive, 0)
		_, light := table.Acquire(h[1], y, shared, 0)
		_, heavy := table.Acquire(h[2], x, exclusive, 0)
		if isDone(light) == firstBlockerOnly {
			t.Fatalf("FirstBlockerOnly %t: found at once is %t", firstBlockerOnly, isDone(light))
		}
		table.Close(h[0])
		if state := table.EndWait(light); state != lock.Deadlocked {
			t.Fatalf("the lighter waiter has state %d", state)
		}
		table.Close(h[1])
		if state := table.EndWait(heavy); state != lock.Granted {
			t.Fatalf("the heavier waiter has state %d", state)
		}
	}
}

func TestClosedHolderGetsNothing(t *testing.T) {
	table, h := lock.NewTable(), holders(false, 1)
	table.Close(h[0])
	if table.Grant(h[0], x, exclusive); table.InUse(x) {
		t.Error("a lock was recorded that nobody would release")
	}
}
