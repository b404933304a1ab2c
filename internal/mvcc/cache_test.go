package mvcc_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/isola/isola/internal/mvcc"
	"github.com/isola/isola/internal/sqlerr"
)

func keyOf(i int) string { return fmt.Sprintf("k%06d", i) }

func amount(n int) string { return fmt.Sprintf("%100d", n) }

// filled returns a database with one index, whose values are all the amount zero.
func filled(t *testing.T, o mvcc.Options, count int) (*mvcc.DB, *mvcc.Index) {
	t.Helper()
	db, entries := open(t, vfs.NewMem(), o), make([]mvcc.Entry, count)
	t.Cleanup(func() { must(t, db.Close()) })
	for i := range entries {
		entries[i] = mvcc.Entry{Key: keyOf(i), Value: amount(0)}
	}
	txn := db.Begin(nil)
	ix, err := txn.CreateIndex(entries[:count/2], false)
	must(t, errors.Join(err, ix.Extend(entries[count/2:]), txn.Commit()))
	return db, ix
}

func add(txn *mvcc.Txn, ix *mvcc.Index, key string, change int) error {
	ix.LatchAt(key)
	defer ix.Unlatch()
	r, err := ix.Seek(key)
	n, _ := strconv.Atoi(strings.TrimSpace(r.Value))
	return errors.Join(err, txn.Put(ix, key, amount(n+change)))
}

func total(ix *mvcc.Index, view mvcc.View) (count, sum int, err error) {
	err = ix.Each(mvcc.Everything, view, func(e mvcc.Entry) error {
		n, err := strconv.Atoi(strings.TrimSpace(e.Value))
		count, sum = count+1, sum+n
		return err
	})
	return count, sum, err
}

func TestTransfersBesideEviction(t *testing.T) {
	const accounts, writers = 4000, 4
	db, ix := filled(t, mvcc.Options{CacheSize: 64 << 10}, accounts)
	var running sync.WaitGroup
	for w := range writers {
		running.Go(func() {
			r := rand.New(rand.NewPCG(uint64(w), 0))
			own := func() string { return keyOf(r.IntN(accounts/writers)*writers + w) }
			for round := range 300 {
				txn := db.Begin(nil)
				err := errors.Join(add(txn, ix, own(), -round), add(txn, ix, own(), round), txn.Commit())
				if db.Purge(); err != nil {
					t.Error(err)
				}
				if round%10 == 0 {
					s := db.Begin(nil).Snapshot()
					if count, sum, err := total(ix, s.View); count != accounts || sum != 0 || err != nil {
						t.Errorf("a snapshot has %d accounts that hold %d: %v", count, sum, err)
					}
					s.Release()
				}
			}
		})
	}
	running.Wait()
}

func TestScanSparesHotEntries(t *testing.T) {
	db, ix := filled(t, mvcc.Options{CacheSize: 1 << 20}, 80000)
	readHot := func() (evictions int64) {
		_, before := db.Resident()
		for i := range 4000 {
			_, _, err := ix.Get(keyOf(i), mvcc.Dirty)
			must(t, err)
		}
		_, after := db.Resident()
		return after - before
	}
	readHot()
	_, _, err := total(ix, mvcc.Dirty)
	must(t, err)
	if n := readHot(); n > 1 {
		t.Errorf("reading the hot entries again took %d evictions", n)
	}
}

func TestOldestSnapshotExpires(t *testing.T) {
	db, ix := filled(t, mvcc.Options{VersionBudget: 64 << 10}, 100)
	write := func(times int) {
		for range times {
			txn := db.Begin(nil)
			must(t, errors.Join(add(txn, ix, keyOf(1), 1), txn.Commit()))
			db.Purge()
		}
	}
	owner := db.Begin(nil)
	old := owner.Snapshot()
	write(200)
	young := db.Begin(nil).Snapshot()
	write(200)
	if _, sum, err := total(ix, young.View); sum != 200 || err != nil {
		t.Errorf("the younger snapshot has %d, %v", sum, err)
	}
	_, _, scan := total(ix, old.View)
	_, _, get := ix.Get(keyOf(1), old.View)
	_, history := ix.History(keyOf(1), old.View)
	for i, err := range []error{scan, get, history, new(mvcc.Cursor).Fetch(ix, []mvcc.Entry{{Key: keyOf(1)}}, old.View), add(owner, ix, keyOf(2), 1)} {
		if !errors.Is(err, sqlerr.SnapshotTooOld) {
			t.Errorf("use %d of the older snapshot gave %v", i, err)
		}
	}
	if kept := len(ix.Versions(keyOf(1))); kept > 202 {
		t.Errorf("%d versions are kept", kept)
	}
	old.Release()
	must(t, add(owner, ix, keyOf(2), 1))
}

func TestDroppedIndexOutlastsItsSnapshots(t *testing.T) {
	db, ix := filled(t, mvcc.Options{CacheSize: 64 << 10}, 4000)
	old, txn := db.Begin(nil).Snapshot(), db.Begin(nil)
	txn.DropIndex(ix)
	txn.KeepDropped()
	must(t, errors.Join(txn.Commit(), db.SaveCounters()))
	if count, _, err := total(ix, old.View); count != 4000 || err != nil {
		t.Errorf("the snapshot has %d entries, %v", count, err)
	}
	old.Release()
	must(t, db.SaveCounters())
	_, found, err := db.StoredIndex(ix.ID()).Get(keyOf(1), mvcc.Dirty)
	if bytes, _ := db.Resident(); found || err != nil || bytes > 1024 {
		t.Errorf("afterwards the entry is found: %t, %v; the cache holds %d bytes", found, err, bytes)
	}
}
