package history

import (
	"fmt"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
)

const (
	oldKeys       = 200 // they are there from the start, so that a scan can be long
	hotKeys       = 8
	appendsPerKey = 12 // the hot keys move up by one after this many
	keysPerShelf  = 4
)

var padding = strings.Repeat("p", 300)

// lists is the load of appends. A row is found by k, by its unique twin, or by its shelf, in an
// index where it moves whenever its stamp does. An empty list may have a row or not.
type lists struct {
	lastValue, clock atomic.Int64

	mu    sync.Mutex
	txns  []Txn
	final map[int][]int
}

func (*lists) table() (name, moving string) { return "list", "shelf, stamp" }

func (*lists) schema() []string {
	var rows []string
	for k := range oldKeys {
		rows = append(rows, fmt.Sprintf("(%d, %[1]d, %d, 0, '', '%s')", k, k/keysPerShelf, padding))
	}
	return []string{
		"CREATE TABLE list (k INT PRIMARY KEY, twin INT NOT NULL UNIQUE, shelf INT NOT NULL, stamp INT NOT NULL, items TEXT NOT NULL, padding TEXT)",
		"INSERT INTO list VALUES " + strings.Join(rows, ", "),
	}
}

const insertList = "INSERT INTO list (k, twin, shelf, stamp, items, padding) VALUES (?, ?, ?, 0, ?, ?)"

func (l *lists) hottest() int { return oldKeys + int(l.lastValue.Load())/appendsPerKey }

func (l *lists) transact(c *client) Outcome {
	t := Txn{Began: l.clock.Add(1)}
	key := func() int { return l.hottest() + c.IntN(hotKeys) }
	switch n := c.IntN(20); {
	case n < 1:
		c.transact(true, func() error { return toggleEmpty(c, key()+hotKeys/2) })
		return l.transact(c)
	case n < 5:
		t.Outcome = c.transact(true, func() error { return l.update(c, &t, l.hottest(), "", "k") })
	case n < 8:
		t.Outcome = c.transact(true, func() error { return l.step(c, &t, key()) })
	default:
		t.Outcome = c.transact(false, func() (err error) {
			for steps := 2 + c.IntN(3); steps > 0 && err == nil; steps-- {
				if c.oneIn(20) {
					err = l.appendAndUndo(c, &t, key())
				} else {
					err = l.step(c, &t, key())
				}
			}
			return err
		})
	}
	t.Ended = l.clock.Add(1)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.txns = append(l.txns, t)
	return t.Outcome
}

// toggleEmpty changes no list, but splits and merges the gaps that others lock.
func toggleEmpty(c *client, key int) (err error) {
	if c.oneIn(2) {
		_, err = c.exec(insertList, key, key, key/keysPerShelf, "", padding)
	} else {
		_, err = c.exec("DELETE FROM list WHERE k BETWEEN ? AND ? AND items = ''", key-2, key)
	}
	return err
}

func (l *lists) step(c *client, t *Txn, key int) error {
	column := c.pick([]string{"k", "twin"})
	switch n := c.IntN(40); {
	case n < 10:
		return l.upsert(c, t, key)
	case n < 18:
		return l.update(c, t, key, c.pick([]string{"", ", stamp = stamp + 1"}), column)
	case n < 29:
		return read(c, t, key, key, column+" = ?", key)
	case n < 34:
		return read(c, t, key-2, key+2, column+" BETWEEN ? AND ? ORDER BY "+column+c.pick([]string{"", " DESC"}), key-2, key+2)
	case n < 39:
		shelf := key / keysPerShelf
		return read(c, t, shelf*keysPerShelf, (shelf+1)*keysPerShelf-1, "shelf = ?", shelf)
	}
	return read(c, t, key-100, key, column+" BETWEEN ? AND ?", key-100, key)
}

// item notes an append before it is sent, since it may take effect even if no answer comes.
func (l *lists) item(t *Txn, key int) string {
	v := int(l.lastValue.Add(1))
	t.Steps = append(t.Steps, Step{Key: key, Value: v})
	return " " + strconv.Itoa(v)
}

func (l *lists) upsert(c *client, t *Txn, key int) error {
	item := l.item(t, key)
	c.haunted[key] = c.flavour == postgres && c.promise == SnapshotIsolation
	_, err := c.exec(insertList+" "+c.onConflict+" stamp = list.stamp + 1, items = "+c.appended, key, key, key/keysPerShelf, item, padding, item)
	return err
}

func (l *lists) update(c *client, t *Txn, key int, also, column string) error {
	changed, err := c.exec("UPDATE list SET items = "+c.appended+also+" WHERE "+column+" = ?", l.item(t, key), key)
	if err == nil && changed == 0 {
		t.Steps[len(t.Steps)-1] = observe(c, key, key, nil, true)
	}
	return err
}

func (l *lists) appendAndUndo(c *client, t *Txn, key int) error {
	if _, err := c.exec("SAVEPOINT s"); err != nil {
		return err
	}
	if err := l.upsert(c, t, key); err != nil {
		return err
	}
	t.Steps[len(t.Steps)-1].Undone = true
	_, err := c.exec("ROLLBACK TO SAVEPOINT s")
	return err
}

// read notes what a condition finds, which must hold for just the keys from low to high.
func read(c *client, t *Txn, low, high int, condition string, args ...any) error {
	locking := c.locks != nil && c.oneIn(5)
	if locking {
		condition += c.pick(c.locks)
	}
	// A dirty read can meet a moving row twice, or never.
	steady := c.promise > OrderedWrites || !strings.HasPrefix(condition, "shelf")
	rows, err := pairs[string](c, steady, "SELECT k, items FROM list WHERE "+condition, args...)
	if err != nil {
		return err
	}
	for key := range rows {
		if key < low || key > high {
			c.t.Errorf("%s with %v found key %d", condition, args, key)
		}
	}
	t.Steps = append(t.Steps, observe(c, low, high, rows, locking))
	return nil
}

func observe(c *client, low, high int, rows map[int]string, locking bool) (s Step) {
	for key := low; key <= high; key++ {
		items, found := rows[key]
		locked := locking && (found || c.gapLocks)
		if locking && !locked && c.promise < SnapshotIsolation {
			continue // the row was missing at a moment that is neither a snapshot nor the commit
		}
		s.Reads = append(s.Reads, Read{key, numbers(items), locked})
	}
	return s
}

func numbers(items string) (list []int) {
	for item := range strings.FieldsSeq(items) {
		v, _ := strconv.Atoi(item) // nobody appends zero, so it is reported
		list = append(list, v)
	}
	return list
}

func (l *lists) verify(c *client) error {
	rows, err := sameThroughIndexes[string](c, "SELECT k, items FROM list", "twin >= 0", "shelf >= 0")
	if err != nil {
		return err
	}
	l.final = map[int][]int{}
	for key, items := range rows {
		l.final[key] = numbers(items)
	}
	if a := Check(c.promise, l.txns, l.final); a != nil {
		c.t.Error(a)
	}
	return nil
}
