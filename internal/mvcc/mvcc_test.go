package mvcc_test

import (
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/isola/isola/internal/mvcc"
	"github.com/isola/isola/internal/store"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, files vfs.FS, o mvcc.Options) *mvcc.DB {
	t.Helper()
	s, err := store.Open(files, "data", "test", store.Memory, slog.New(slog.DiscardHandler))
	must(t, err)
	o.Store, o.ManualPurge = s, true
	return mvcc.Open(o)
}

// A model is the content that some view should have.
type model map[string]string

func randomKey(r *rand.Rand) string { return fmt.Sprintf("k%04d", r.IntN(3000)) }

// check reads a random range in a random direction, and one key.
func (m model) check(t *testing.T, r *rand.Rand, ix *mvcc.Index, view mvcc.View) {
	t.Helper()
	low, high, reverse := randomKey(r), randomKey(r), r.IntN(2) == 0
	span := mvcc.Range{Low: min(low, high), High: max(low, high)}
	var got, want []mvcc.Entry
	for key, value := range m {
		if key >= span.Low && key < span.High {
			want = append(want, mvcc.Entry{Key: key, Value: value})
		}
	}
	slices.SortFunc(want, func(a, b mvcc.Entry) int { return strings.Compare(a.Key, b.Key) })
	for rest := span; !rest.Empty(); {
		batch, left, err := ix.Read(make([]mvcc.Entry, 0, 50), rest, reverse, view)
		must(t, err)
		got, rest = append(got, batch...), left
	}
	if reverse {
		slices.Reverse(got)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("reading %v (reverse %t) gave %d entries, want %d", span, reverse, len(got), len(want))
	}
	value, found, err := ix.Get(low, view)
	if expected, exists := m[low]; err != nil || found != exists || found && value != expected {
		t.Fatalf("Get(%s) = %q, %t, %v; want %q, %t", low, value, found, err, expected, exists)
	}
}

func (m model) change(t *testing.T, r *rand.Rand, txn *mvcc.Txn, ix *mvcc.Index) {
	t.Helper()
	ix.Latch()
	defer ix.Unlatch()
	deleting := r.IntN(3) == 0
	for i, start := 0, r.IntN(3000); i < r.IntN(400); i++ {
		key := fmt.Sprintf("k%04d", start+i)
		if _, exists := m[key]; deleting && exists {
			delete(m, key)
			must(t, txn.Delete(ix, key, ""))
		} else if !deleting {
			m[key] = strings.Repeat(fmt.Sprint(r.IntN(10)), r.IntN(1<<r.IntN(12)))
			must(t, txn.Put(ix, key, m[key]))
		}
	}
}

// TestAgainstModel mixes commits, rollbacks, snapshots, purges and power cuts over enough keys to
// split, empty, load and evict segments.
func TestAgainstModel(t *testing.T) {
	for _, size := range []int64{0, 1, 64 << 10} {
		t.Run(fmt.Sprint("cache=", size), func(t *testing.T) {
			t.Parallel()
			testAgainstModel(t, mvcc.Options{CacheSize: size})
		})
	}
}

func testAgainstModel(t *testing.T, o mvcc.Options) {
	t.Helper()
	r, files := rand.New(rand.NewPCG(1, 0)), vfs.NewCrashableMem()
	db := open(t, files, o)
	creation := db.Begin(nil)
	ix, err := creation.CreateIndex([]mvcc.Entry{{Key: "k0001", Value: "first"}}, false)
	must(t, err)
	creation.SetMeta("index", []byte("kept"))
	must(t, creation.Commit())
	committed, snapshots := model{"k0001": "first"}, map[*mvcc.Snapshot]model{}
	var order []*mvcc.Snapshot
	for round := range 300 {
		txn, own := db.Begin(nil), maps.Clone(committed)
		own.change(t, r, txn, ix)
		mark, atMark := txn.Mark(), maps.Clone(own)
		own.change(t, r, txn, ix)
		own.check(t, r, ix, mvcc.Dirty)
		if db.Purge(); r.IntN(3) == 0 {
			txn.UndoTo(mark)
			own = atMark
		}
		own.check(t, r, ix, mvcc.Latest(txn))
		committed.check(t, r, ix, mvcc.Latest(nil))
		if r.IntN(4) == 0 {
			txn.Rollback()
		} else {
			must(t, txn.Commit())
			committed = own
		}
		if r.IntN(4) == 0 {
			order = append(order, db.Begin(nil).Snapshot())
			snapshots[order[len(order)-1]] = committed
		}
		for _, s := range order {
			snapshots[s].check(t, r, ix, s.View)
		}
		if len(order) > 2 {
			i := r.IntN(len(order))
			order[i].Release()
			order = slices.Delete(order, i, i+1)
		}
		if bytes, _ := db.Resident(); bytes > o.CacheSize+256<<10 {
			t.Fatalf("the cache holds %d bytes", bytes)
		}
		if round%75 == 40 {
			for _, s := range order {
				s.Release()
			}
			order = nil
			db.Purge()
			if n, err := ix.Count(mvcc.Everything, 1<<20); n != len(committed) || err != nil {
				t.Fatalf("Count = %d, %v; want %d", n, err, len(committed))
			}
		}
		if round%75 == 74 {
			files, order = files.CrashClone(vfs.CrashCloneCfg{}), nil
			must(t, db.Close())
			db = open(t, files, o)
			ix = db.StoredIndex(ix.ID())
		}
	}
	must(t, db.Close())
}

func TestUnpublishedIndexIsDroppedAtStart(t *testing.T) {
	files := vfs.NewCrashableMem()
	db := open(t, files, mvcc.Options{})
	ix, err := db.Begin(nil).CreateIndex([]mvcc.Entry{{Key: "k", Value: "orphan"}}, false)
	must(t, err)
	files = files.CrashClone(vfs.CrashCloneCfg{})
	must(t, db.Close())

	db = open(t, files, mvcc.Options{})
	must(t, db.DropOrphans())
	if _, found, err := db.StoredIndex(ix.ID()).Get("k", mvcc.Dirty); found || err != nil {
		t.Errorf("the entry is still there: %t, %v", found, err)
	}
	must(t, db.Close())
}
