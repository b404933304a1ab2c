package innodb

import (
	"encoding/json"

	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/lock"
	"github.com/isola/isola/internal/mvcc"
)

// prepared is the stored form of a prepared transaction.
type prepared struct {
	Level   isolation.Level  `json:"level"`
	Changes []preparedChange `json:"changes"`
	Locks   []preparedLock   `json:"locks"`
}

type preparedChange struct {
	Index   mvcc.ID `json:"index"`
	Key     []byte  `json:"key"`
	Value   []byte  `json:"value,omitempty"`
	Deleted bool    `json:"deleted,omitempty"`
}

type preparedLock struct {
	Index mvcc.ID   `json:"index"`
	Key   []byte    `json:"key"`
	Mode  lock.Mode `json:"mode"`
}

// Prepare gives up the snapshot and, below SERIALIZABLE, the locks that only guarded reads.
func (t *txn) Prepare() ([]byte, error) {
	if t.releaseSnapshot(); t.level != isolation.Serializable && t.Wrote() {
		t.locks.ReleaseIf(&t.holder, func(r *lock.Request) bool {
			return r.Mode&(exclusive|record) != exclusive|record || r.Key == mvcc.End
		})
	}
	p := prepared{Level: t.level}
	for _, c := range t.data.DurableChanges() {
		p.Changes = append(p.Changes, preparedChange{c.Index, []byte(c.Key), []byte(c.Value), c.Deleted})
	}
	for _, l := range t.locks.Locks(&t.holder) {
		p.Locks = append(p.Locks, preparedLock{mvcc.ID(l.Space), []byte(l.Key), l.Mode})
	}
	return json.Marshal(p)
}

func (t *txn) Detach(c *isolation.Client) {
	t.client = c
	t.locks.Reassign(&t.holder, &c.Client)
}

func (r *rules) Restore(c *isolation.Client, stored []byte) (isolation.Txn, error) {
	var p prepared
	if err := json.Unmarshal(stored, &p); err != nil {
		return nil, err
	}
	t := r.begin(c, p.Level, false)
	t.tables = []intention{{}} // so that its end releases its locks
	for _, change := range p.Changes {
		if err := t.redo(change); err != nil {
			return nil, err
		}
	}
	for _, l := range p.Locks {
		if err := t.relock(l); err != nil {
			return nil, err
		}
	}
	return t, nil
}

func (t *txn) redo(c preparedChange) error {
	ix, write := t.db.Index(c.Index), t.data.Put
	if c.Deleted {
		write = t.data.Delete
	}
	ix.Latch()
	defer ix.Unlatch()
	return write(ix, string(c.Key), string(c.Value))
}

// relock takes a lock again. A restart purges deleted records, so it may now be on a gap.
func (t *txn) relock(l preparedLock) error {
	ix := t.db.Index(l.Index)
	if ix == nil || l.Mode&insertion != 0 { // a temporary table's, or one that blocks nobody
		return nil
	}
	ix.Latch()
	defer ix.Unlatch()
	r, err := ix.Seek(string(l.Key))
	if r.Key != string(l.Key) {
		l.Mode = l.Mode&exclusive | gap
	}
	t.locks.Grant(&t.holder, resource(ix, r.Key), onKey(r.Key, l.Mode))
	return err
}
