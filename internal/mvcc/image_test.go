package mvcc

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"testing"
)

func TestCopiesOfAnImageChangeApart(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	ok := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	change := func(db *DB, ix *Index, model map[string]string, times int) {
		txn := db.Begin(nil)
		ix.Latch()
		for range times {
			key := fmt.Sprintf("%04d", r.IntN(3000))
			if _, found := model[key]; found && r.IntN(2) == 0 {
				delete(model, key)
				ok(txn.Delete(ix, key, ""))
			} else {
				model[key] = fmt.Sprint(r.Int())
				ok(txn.Put(ix, key, model[key]))
			}
		}
		ix.Unlatch()
		ok(txn.Commit())
		db.Purge()
	}
	db, original := Open(Options{ManualPurge: true}), map[string]string{}
	creator := db.Begin(nil)
	ix, err := creator.CreateIndex(nil, false)
	ok(err)
	ok(creator.Commit())
	change(db, ix, original, 2000)
	counter, err := ix.Counter()
	ok(err)
	counter.Raise(7)
	image, err := db.Image()
	ok(err)
	change(db, ix, maps.Clone(original), 100)

	for _, times := range []int{4000, 5, 0} {
		clone, want, got := Open(Options{ManualPurge: true, Image: image}), maps.Clone(original), map[string]string{}
		copied := clone.Index(ix.ID())
		change(clone, copied, want, times)
		ok(copied.Each(Everything, Latest(nil), func(e Entry) error {
			got[e.Key] = e.Value
			return nil
		}))
		counter, err := copied.Counter()
		if ok(err); !maps.Equal(got, want) || counter.Last() != 7 {
			t.Errorf("after %d changes: %d entries for %d, and the counter at %d", times, len(got), len(want), counter.Last())
		}
		counter.Raise(9)
	}
}
