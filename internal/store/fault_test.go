package store_test

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"github.com/isola/isola/internal/store"
)

var exhaustive = flag.Bool("exhaustive", false, "fail every call to the disk in turn, and damage each file in many places")

func openOn(files vfs.FS, dir string) (store.Store, error) {
	return store.Open(files, dir, "mariadb", 0, slog.New(slog.DiscardHandler))
}

// steps is enough for flushes, reused logs, ingestions and a compaction.
const steps = 45

// writes returns what a step sets. Every third is too large for a memtable.
func writes(step int) map[string]string {
	size := 100
	if step%3 == 1 {
		size = 135 << 10
	}
	return map[string]string{"a": fmt.Sprint(step), fmt.Sprintf("k%02d", step): fmt.Sprint(step), "z": strings.Repeat("z", size)}
}

// play returns how many steps were acknowledged.
func play(s store.Store, from, to int) int {
	for step := from; step < to; step++ {
		set := writes(step)
		var err error
		if step%15 == 5 {
			err = s.Load(func(yield func(key, value []byte) bool) {
				for _, key := range slices.Sorted(maps.Keys(set)) {
					if !yield([]byte(key), []byte(set[key])) {
						return
					}
				}
			})
		} else {
			b := s.NewBatch(0)
			for key, value := range set {
				b.Set([]byte(key), []byte(value))
			}
			err = b.Commit()
		}
		if err != nil {
			return step
		}
	}
	return to
}

var errWrongData = errors.New("wrong data")

// holds tests that a store has the writes of some number of steps from least to most.
func holds(s store.Store, least, most int) error {
	got, want := map[string]string{}, map[string]string{}
	if err := s.Scan(nil, nil, false, func(key, value []byte) bool { got[string(key)] = string(value); return true }); err != nil {
		return err
	}
	for step := 0; step <= most; step++ {
		if step >= least && maps.Equal(got, want) {
			return nil
		}
		maps.Copy(want, writes(step))
	}
	return fmt.Errorf("%w: %d keys, up to step %s, after %d steps", errWrongData, len(got), got["a"], least)
}

func reopen(files vfs.FS, least, most int) error {
	s, err := openOn(files, "data")
	if err != nil {
		return err
	}
	return errors.Join(holds(s, least, most), s.Close())
}

func TestEachCallFails(t *testing.T) {
	changes := func(op errorfs.Op) bool {
		return op.Kind.ReadOrWrite() == errorfs.OpIsWrite && op.Kind != errorfs.OpFileClose
	}
	grows := []errorfs.OpKind{errorfs.OpCreate, errorfs.OpFileWrite, errorfs.OpFileWriteAt, errorfs.OpLink, errorfs.OpMkdirAll}
	for name, failsAgain := range map[string]func(errorfs.Op) bool{
		"once":      func(errorfs.Op) bool { return false },
		"lastingly": func(errorfs.Op) bool { return true },
		"full":      func(op errorfs.Op) bool { return slices.Contains(grows, op.Kind) },
	} {
		t.Run(name, func(t *testing.T) {
			stride, runs := int64(47+len(name)), 0
			if *exhaustive {
				stride = 1
			}
			for at, reached := stride, true; reached; at, runs = at+stride, runs+1 {
				var calls atomic.Int64
				disk := vfs.NewCrashableMem()
				acked, err := playFailing(errorfs.Wrap(disk, errorfs.InjectorFunc(func(op errorfs.Op) error {
					if changes(op) {
						if n := calls.Add(1); n == at || n > at && failsAgain(op) {
							return syscall.ENOSPC
						}
					}
					return nil
				})))
				afterCut := disk.CrashClone(vfs.CrashCloneCfg{})
				if err := errors.Join(err, reopen(disk, acked, acked+1), reopen(afterCut, acked, acked+1)); err != nil {
					t.Fatalf("call %d: %v", at, err)
				}
				reached = calls.Load() >= at
			}
			t.Logf("%d runs", runs)
		})
	}
}

// playFailing abandons the store midway by halting it, so that a recovery meets the faults too.
func playFailing(files vfs.FS) (acked int, wrong error) {
	var stopped atomic.Bool
	files = errorfs.Wrap(files, errorfs.InjectorFunc(func(op errorfs.Op) error {
		if stopped.Load() && op.Kind == errorfs.OpCreate {
			return syscall.ENOSPC
		}
		return nil
	}))
	for _, end := range []int{4, steps} {
		s, err := openOn(files, "data")
		if err != nil {
			return acked, nil
		}
		acked = play(s, acked, end)
		inDoubt := 0
		if acked < end && acked%15 == 5 {
			inDoubt = 1 // a failed Load may show, since nothing refers to its keys yet
		}
		wrong = holds(s, acked, acked+inDoubt)
		stopped.Store(end < steps)
		if err := s.Close(); acked < end && err == nil {
			wrong = errors.New("a write failed, and Close reports nothing")
		}
		if stopped.Store(false); acked < end || wrong != nil {
			break
		}
	}
	return acked, wrong
}

func readFile(t *testing.T, files vfs.FS, path string) []byte {
	t.Helper()
	f, err := files.Open(path)
	must(t, err)
	content, err := io.ReadAll(f)
	must(t, errors.Join(err, f.Close()))
	return content
}

func contents(t *testing.T, files vfs.FS) map[string][]byte {
	t.Helper()
	names, err := files.List("data/store")
	must(t, err)
	all := map[string][]byte{"data/isola.json": readFile(t, files, "data/isola.json")}
	for _, name := range names {
		all["data/store/"+name] = readFile(t, files, "data/store/"+name)
	}
	return all
}

// killed returns a disk as kill -9 leaves it, with commits in tables and in the log.
func killed(t *testing.T, steps int) *vfs.MemFS {
	t.Helper()
	disk := vfs.NewCrashableMem()
	s, err := openOn(disk, "data")
	must(t, err)
	play(s, 0, 8)
	must(t, s.Close())
	s, err = openOn(disk, "data")
	must(t, err)
	defer func() { must(t, s.Close()) }()
	play(s, 8, steps)
	return everything(disk)
}

func everything(disk *vfs.MemFS) *vfs.MemFS {
	return disk.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: 100, RNG: rand.New(rand.NewPCG(0, 0))})
}

func TestDamageIsReportedOrHarmless(t *testing.T) {
	const steps = 13
	sound, r, places := killed(t, steps), rand.New(rand.NewPCG(1, 0)), 4
	if *exhaustive {
		places = 100
	}
	trials, reported, all := 0, 0, contents(t, sound)
	for _, path := range slices.Sorted(maps.Keys(all)) {
		content := all[path]
		damaged := map[string][]byte{"removed": nil}
		for i, used := 0, len(bytes.TrimRight(content, "\x00")); i < places && used > 0; i++ {
			at := r.IntN(used)
			flipped := slices.Clone(content)
			flipped[at] ^= 1 << r.IntN(8)
			damaged[fmt.Sprint("flipped at ", at)], damaged[fmt.Sprint("cut at ", at)] = flipped, content[:at]
		}
		for how, content := range damaged {
			disk := everything(sound)
			if must(t, disk.Remove(path)); content != nil {
				f, err := disk.Create(path, vfs.WriteCategoryUnspecified)
				must(t, err)
				_, err = f.Write(slices.Clone(content))
				must(t, errors.Join(err, f.Close()))
			}
			err := reopen(disk, steps, steps)
			if trials++; errors.Is(err, errWrongData) {
				t.Errorf("%s %s: %v", path, how, err)
			} else if err != nil {
				reported++
			}
		}
	}
	t.Logf("%d of %d were reported, and the rest did no harm", reported, trials)
}

func TestUntouchedRecoversInMemory(t *testing.T) {
	disk := killed(t, 13)
	before := contents(t, disk)
	must(t, reopen(store.Untouched(disk), 13, 13))
	if !maps.EqualFunc(before, contents(t, disk), bytes.Equal) {
		t.Error("the directory has changed")
	}
	if _, err := openOn(store.Untouched(disk), "missing"); err == nil {
		t.Error("a missing directory opens")
	}
}

func TestUnfinishedBackupIsRefused(t *testing.T) {
	disk := killed(t, 13)
	s, err := openOn(disk, "data")
	must(t, err)
	defer func() { must(t, s.Close()) }()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := s.Backup(ctx, "copy"); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled backup: %v", err)
	}
	if _, err := openOn(disk, "copy"); err == nil || !strings.Contains(err.Error(), "unfinished-backup") {
		t.Errorf("opening it: %v", err)
	}
	if err := s.Backup(t.Context(), "data"); err == nil || play(s, 13, 14) != 14 {
		t.Errorf("a backup over the original: %v", err)
	}
}
