package store

import (
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/vfs"
)

const (
	// Memory is the most that a store has use for. A start after a crash replays about one memtable.
	Memory    = shares * 16 << 20
	minMemory = shares * 256 << 10
	// The memory is in equal shares: one for each memtable, and one for blocks. Hot rows are read
	// from the indexes in memory, so the block cache only serves loads.
	memTables = 3
	shares    = memTables + 1
	// Segments are read whole, so small blocks would only add to the work of compaction.
	blockSize = 32 << 10
	// Reads are rare, so flushed files may pile up and be compacted together.
	flushesPerCompaction = 12
)

type pebbleStore struct {
	db      *pebble.DB
	lock    *pebble.Lock
	dir     string
	options *pebble.Options
	loads   atomic.Uint64
	failure atomic.Pointer[error] // the first failed commit
}

func openPebble(fs vfs.FS, dir string, lock *pebble.Lock, mustExist bool, memory int64, log *slog.Logger) (Store, error) {
	share := min(max(memory, minMemory), Memory) / shares
	options := &pebble.Options{
		FS:                 &logFS{fs, prewrite},
		Lock:               lock,
		Logger:             pebbleLogger{log},
		ErrorIfNotExists:   mustExist,
		FormatMajorVersion: pebble.FormatValueSeparation,
		CacheSize:          shares * share, // Pebble takes the memtables out of this
		MemTableSize:       uint64(share),

		MemTableStopWritesThreshold: memTables,
		L0CompactionThreshold:       2 * flushesPerCompaction,
		L0StopWritesThreshold:       8 * flushesPerCompaction,
		LBaseMaxBytes:               flushesPerCompaction * Memory / shares,
	}
	options.Levels[0].BlockSize = blockSize // the lower levels inherit it
	options.ApplyCompressionSettings(func() pebble.DBCompressionSettings {
		return pebble.UniformDBCompressionSettings(sstable.SnappyCompression)
	})
	options.EnsureDefaults()
	db, err := pebble.Open(dir, options)
	if err != nil {
		return nil, err
	}
	return &pebbleStore{db: db, lock: lock, dir: dir, options: options}, nil
}

func (s *pebbleStore) Scan(low, high []byte, reverse bool, visit func(key, value []byte) bool) error {
	it, err := s.db.NewIter(&pebble.IterOptions{LowerBound: low, UpperBound: high})
	if err != nil {
		return err
	}
	first, next := it.First, it.Next
	if reverse {
		first, next = it.Last, it.Prev
	}
	for ok := first(); ok; ok = next() {
		value, err := it.ValueAndErr()
		if err != nil {
			return errors.Join(err, it.Close())
		}
		if !visit(it.Key(), value) {
			break
		}
	}
	return it.Close()
}

// Close leaves no log to replay, so that the next start is quick.
func (s *pebbleStore) Close() (err error) {
	if s.failure.Load() == nil {
		err = s.db.Flush()
	}
	return errors.Join(err, s.db.Close(), s.lock.Close())
}

func (s *pebbleStore) NewBatch() Batch { return pebbleBatch{s, s.db.NewBatch()} }

// A pebbleBatch has no index, which is the only thing that could make a write to it fail.
type pebbleBatch struct {
	store *pebbleStore
	batch *pebble.Batch
}

func (b pebbleBatch) Set(key, value []byte)        { _ = b.batch.Set(key, value, nil) }
func (b pebbleBatch) Delete(key []byte)            { _ = b.batch.Delete(key, nil) }
func (b pebbleBatch) DeleteRange(low, high []byte) { _ = b.batch.DeleteRange(low, high, nil) }

func (b pebbleBatch) Commit() error {
	return b.store.guard(func() error { return errors.Join(b.batch.Commit(pebble.Sync), b.batch.Close()) })
}

// guard makes a write, unless an earlier one has failed.
func (s *pebbleStore) guard(write func() error) (err error) {
	if failure := s.failure.Load(); failure != nil {
		return fmt.Errorf("an earlier write failed: %w", *failure)
	}
	defer func() {
		// Pebble reports a failed commit by calling Fatalf or by panicking.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
		if err != nil {
			failure := err
			s.failure.CompareAndSwap(nil, &failure)
		}
	}()
	return write()
}

type pebbleLogger struct{ log *slog.Logger }

func (l pebbleLogger) Infof(format string, args ...any)  { l.log.Debug(fmt.Sprintf(format, args...)) }
func (l pebbleLogger) Errorf(format string, args ...any) { l.log.Error(fmt.Sprintf(format, args...)) }
func (l pebbleLogger) Fatalf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }
