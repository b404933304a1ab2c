package store

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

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

// retryPause slows Pebble's background work once it fails, since Pebble retries at once.
const retryPause = 100 * time.Millisecond

// A pebbleStore's writes pass through receiptFS, haltFS and logFS, in that order.
type pebbleStore struct {
	db          *pebble.DB
	lock        *pebble.Lock
	dir, engine string
	options     *pebble.Options
	disk        vfs.FS // for backups
	files       *haltFS
	receipts    *receiptFS
	loads       atomic.Uint64

	committing sync.Mutex
	// frozen, once a commit has failed, is the store as it was before. Pebble itself shows the batch.
	frozen  atomic.Pointer[pebble.Iterator]
	cloning sync.Mutex
}

func openPebble(fs vfs.FS, dir string, lock *pebble.Lock, mustExist bool, memory int64, log *slog.Logger) (_ *pebbleStore, err error) {
	files := &haltFS{FS: &logFS{FS: fs, wrap: prewrite}, log: log, spare: vfs.NewMem(), detached: isUntouched(fs)}
	receipts, err := openReceipts(files, dir)
	if err != nil {
		return nil, err
	}
	share := min(max(memory, minMemory), Memory) / shares
	options := &pebble.Options{
		FS:                 receipts,
		Lock:               lock,
		Logger:             pebbleLogger{files},
		EventListener:      listen(files),
		ErrorIfNotExists:   mustExist,
		FormatMajorVersion: pebble.FormatValueSeparation,
		CacheSize:          3 * share, // Pebble takes two memtables out of this, or during a flush more
		MemTableSize:       uint64(share),

		MemTableStopWritesThreshold: memTables,
		L0CompactionThreshold:       2 * flushesPerCompaction,
		L0StopWritesThreshold:       8 * flushesPerCompaction,
		LBaseMaxBytes:               flushesPerCompaction * Memory / shares,
	}
	options.DisableAutomaticCompactions = files.detached
	options.Levels[0].BlockSize = blockSize // the lower levels inherit it
	options.ApplyCompressionSettings(func() pebble.DBCompressionSettings {
		return pebble.UniformDBCompressionSettings(sstable.SnappyCompression)
	})
	options.EnsureDefaults()
	s := &pebbleStore{lock: lock, dir: dir, options: options, disk: touchable(fs), files: files, receipts: receipts}
	err = s.guard(func() (err error) { s.db, err = pebble.Open(dir, options); return cmp.Or(err, s.Failure()) })
	if err != nil {
		return nil, errors.Join(err, s.closeFiles())
	}
	return s, nil
}

// listen halts the store when a read fails in the background or finds damage. Compactions could
// not go on, and commits would in the end wait for them for ever.
func listen(files *haltFS) *pebble.EventListener {
	return &pebble.EventListener{
		DataCorruption: func(info pebble.DataCorruptionInfo) {
			files.fail(fmt.Errorf("%s is damaged: %w", info.Path, info.Details))
		},
		BackgroundError: func(err error) {
			if !errors.Is(err, pebble.ErrCancelledCompaction) {
				files.fail(err)
				time.Sleep(retryPause)
			}
		},
	}
}

func (s *pebbleStore) newIter(o *pebble.IterOptions) (*pebble.Iterator, error) {
	frozen := s.frozen.Load()
	if frozen == nil {
		return s.db.NewIter(o)
	}
	s.cloning.Lock()
	defer s.cloning.Unlock()
	return frozen.Clone(pebble.CloneOptions{IterOptions: o})
}

func (s *pebbleStore) Scan(low, high []byte, reverse bool, visit func(key, value []byte) bool) error {
	it, err := s.newIter(&pebble.IterOptions{LowerBound: low, UpperBound: high})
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

func (s *pebbleStore) Failure() error { return s.files.failed() }

// Close leaves no log to replay, so that the next start is quick.
func (s *pebbleStore) Close() error {
	flushed := s.guard(s.db.Flush)
	return errors.Join(cmp.Or(s.closeFiles(), flushed, s.Failure()), s.lock.Close())
}

func (s *pebbleStore) closeFiles() (err error) {
	if frozen := s.frozen.Load(); frozen != nil {
		err = frozen.Close()
	}
	if s.db != nil {
		// Unless the store has halted, and this writes nothing, the logs have been flushed.
		err = errors.Join(err, s.db.Close(), s.receipts.withdraw(isLog))
	}
	return errors.Join(err, s.receipts.file.Close())
}

func (s *pebbleStore) NewBatch(size int) Batch { return pebbleBatch{s, s.db.NewBatchWithSize(size)} }

// A pebbleBatch has no index, which is the only thing that could make a write to it fail.
type pebbleBatch struct {
	store *pebbleStore
	batch *pebble.Batch
}

func (b pebbleBatch) Set(key, value []byte)        { _ = b.batch.Set(key, value, nil) }
func (b pebbleBatch) Delete(key []byte)            { _ = b.batch.Delete(key, nil) }
func (b pebbleBatch) DeleteRange(low, high []byte) { _ = b.batch.DeleteRange(low, high, nil) }

// noKeys makes an iterator cheap to open, since no file lies within its bounds.
var noKeys = pebble.IterOptions{LowerBound: []byte{0}, UpperBound: []byte{0}}

func (b pebbleBatch) Commit() error {
	s := b.store
	s.committing.Lock()
	defer s.committing.Unlock()
	return s.guard(func() error {
		before, err := s.db.NewIter(&noKeys)
		if err != nil {
			return err
		}
		if err := cmp.Or(b.batch.Commit(pebble.Sync), s.Failure()); err != nil {
			s.frozen.Store(before)
			return err
		}
		return errors.Join(before.Close(), b.batch.Close())
	})
}

// guard makes a write, unless the store has failed. The write must end by asking for Failure.
func (s *pebbleStore) guard(write func() error) (err error) {
	s.files.writers.Add(1)
	defer s.files.writers.Add(-1)
	if failure := s.Failure(); failure != nil {
		return fmt.Errorf("storage has failed: %w", failure)
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
		if err != nil {
			s.files.fail(err)
		}
	}()
	return write()
}

type pebbleLogger struct{ files *haltFS }

func (l pebbleLogger) Infof(format string, args ...any) {
	l.files.log.Debug(fmt.Sprintf(format, args...))
}
func (l pebbleLogger) Errorf(format string, args ...any) {
	l.files.log.Error(fmt.Sprintf(format, args...))
}

// Fatalf may be called in any of Pebble's goroutines, where a panic would end the process.
func (l pebbleLogger) Fatalf(format string, args ...any) { l.files.fail(fmt.Errorf(format, args...)) }
