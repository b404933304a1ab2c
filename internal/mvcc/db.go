// Package mvcc keeps ordered indexes of versioned entries in memory, above a durable store.
//
// An entry is a key and a value. Once every snapshot agrees on it, it is settled: packed into its
// segment with no per-row pointers. A change puts a chain of versions in front of that:
//
//	key 20:  "c" by T9 (active) -> "b" by T7 (commit 12) -> "a" (settled)
//
// T9 sees "c", a snapshot at 12 sees "b", and one at 11 sees "a". When no snapshot is older than
// 12, purge settles "b". A deleted entry stays in its index until purge reaches it.
//
// The package decides no conflicts. Its caller must hold whatever lock makes it the only writer
// of an entry, from the write until Commit or Rollback returns, or CommitThen calls back.
//
// Latch order: purger.running, cache.sweeping, one index's latch, then the lock table's mutex, DB.mu
// or cache.mu.
package mvcc

import (
	"encoding/binary"
	"errors"
	"sync/atomic"

	"github.com/isola/isola/internal/footprint"
	"github.com/isola/isola/internal/halt"
	"github.com/isola/isola/internal/store"
)

// An ID names an index or a counter for as long as it exists.
type ID uint64

// The store's keys start with one of these.
const (
	spaceCounter = 'c' // ID
	spaceIndex   = 'i' // ID, entry key
	spaceMeta    = 'm' // name
)

func storeKey(space byte, id ID) []byte { return binary.AppendUvarint([]byte{space}, uint64(id)) }

// Options are what a DB takes from its surroundings.
type Options struct {
	// Store holds the committed data. Without one the database lives in memory alone.
	Store store.Store
	// CacheSize, unless zero, bounds the bytes of the store's entries that are held in memory.
	CacheSize int64
	// VersionBudget, unless zero, bounds the bytes of later changes that a snapshot holds back.
	VersionBudget int64
	// ManualPurge leaves every purge to calls of Purge, so that a schedule has one outcome.
	ManualPurge bool
	// Image, unless nil, is what a database without a store starts with.
	Image *Image
	// Footprints, unless nil, is told of every read and write.
	Footprints *footprint.Recorder
	// Halt, unless nil, is tripped by a panic under a latch, in a commit or in a purge.
	Halt *halt.Switch
}

// A DB is a set of indexes with one commit order.
type DB struct {
	store      store.Store
	footprints *footprint.Recorder
	halt       *halt.Switch

	versionBudget int64
	// expiredBelow is above the moment of every snapshot that has expired, and of no other.
	expiredBelow atomic.Uint64

	// Removed, if set before first use, is told of each entry that leaves an index through
	// rollback or purge. It runs under that index's latch.
	Removed func(ix *Index, key string)

	mu halt.Mutex
	// clock is the number of the latest published commit. A snapshot reads it and joins snapshots
	// under one hold of mu; otherwise purge could drop versions that the snapshot needs.
	clock     uint64
	snapshots snapshotList
	written   int64 // the cost of all published changes
	lateDrops []lateDrop
	lastID    ID
	indexes   map[ID]*Index
	counters  map[ID]*Counter
	dirty     []*Counter // moved since the last batch

	committer committer
	purger    purger
	cache     cache
}

// Open returns the database held by the options' store.
func Open(o Options) *DB {
	db := &DB{store: o.Store, indexes: map[ID]*Index{}, counters: map[ID]*Counter{}}
	db.halt, db.mu.Switch = o.Halt, o.Halt
	db.purger.manual, db.footprints = o.ManualPurge, o.Footprints
	if db.versionBudget = o.VersionBudget; o.Store != nil {
		db.cache.limit = o.CacheSize
	}
	if o.Image != nil {
		db.restore(o.Image)
	}
	return db
}

// Halt returns the switch that stops the database.
func (db *DB) Halt() *halt.Switch { return db.halt }

// Close saves the counters and closes the store. No transaction may be running a call.
func (db *DB) Close() error {
	db.stopPurge()
	if db.store == nil {
		return nil
	}
	return errors.Join(db.committer.commit(db, &Txn{db: db}, func() {}), db.store.Close())
}

// StoredIndex returns the index that an earlier run left under id. Nothing is read until it is used.
func (db *DB) StoredIndex(id ID) *Index {
	db.mu.Lock()
	defer db.mu.Unlock()
	if db.indexes[id] == nil {
		db.indexes[id] = newIndex(db, id, true, false)
		db.lastID = max(db.lastID, id)
	}
	return db.indexes[id]
}

// Index returns the index with an ID, or nil.
func (db *DB) Index(id ID) *Index {
	db.mu.Lock()
	defer db.mu.Unlock()
	return db.indexes[id]
}

// DropOrphans deletes what a crash left of indexes that were never published. It must follow the
// last call of StoredIndex and come before any index is created, since their IDs are used again.
func (db *DB) DropOrphans() error {
	if db.store == nil {
		return nil
	}
	t := db.Begin(nil)
	for _, space := range []byte{spaceCounter, spaceIndex} {
		for from := []byte{space}; from != nil; {
			var next []byte
			err := db.store.Scan(from, []byte{space + 1}, false, func(key, _ []byte) bool {
				id, _ := binary.Uvarint(key[1:])
				if db.indexes[ID(id)] == nil {
					t.dropped = append(t.dropped, ID(id))
				}
				next = append(storeKey(space, ID(id)), End...)
				return false
			})
			if err != nil {
				return err
			}
			from = next
		}
	}
	return t.Commit()
}

// ScanMeta visits the records written by Txn.SetMeta whose names start with prefix.
func (db *DB) ScanMeta(prefix string, visit func(record []byte) error) error {
	if db.store == nil {
		return nil
	}
	var failed error
	low := string(spaceMeta) + prefix
	err := db.store.Scan([]byte(low), []byte(low+End), false, func(_, record []byte) bool {
		failed = visit(record)
		return failed == nil
	})
	return errors.Join(err, failed)
}
