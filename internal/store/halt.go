package store

import (
	"errors"
	"io"
	"io/fs"
	"log/slog"
	"strings"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// A haltFS keeps the disk's failures from Pebble, which would answer them by panicking in its own
// goroutines or by retrying for ever. The first failure halts it: the disk then stays as a crash
// would have left it, and Pebble finishes its work in the belief that all is well. So a write is
// durable only if failed returns nil after it.
type haltFS struct {
	vfs.FS
	log     *slog.Logger
	failure atomic.Pointer[error]
	// spare holds the tables written since the halt, which reads still need. Other files are dropped.
	spare *vfs.MemFS
	// detached halts it without a failure. It is set before first use.
	detached bool
	// writers counts the writes under way, which may be waiting for a compaction.
	writers atomic.Int32
}

// compactionWrite is Pebble's category for the tables that a compaction writes.
const compactionWrite = "pebble-compaction"

func (h *haltFS) failed() error {
	if failure := h.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}

func (h *haltFS) halted() bool { return h.detached || h.failure.Load() != nil }

func (h *haltFS) fail(err error) {
	if h.failure.CompareAndSwap(nil, &err) {
		h.log.Error("storage has failed; no write is accepted until the database is opened again", "error", err)
	}
}

// try makes a change to the disk, unless it is halted, and reports whether that worked.
func (h *haltFS) try(change func() error) bool {
	if h.halted() {
		return false
	}
	err := change()
	if err != nil {
		h.fail(err)
	}
	return err == nil
}

// file wraps what open returns, or stands in for it.
func (h *haltFS) file(name string, open func() (vfs.File, error)) (vfs.File, error) {
	f := &haltFile{fs: h, name: name}
	if !h.try(func() (err error) { f.File, err = open(); return err }) {
		f.File = vfs.NewMemFile(nil)
	}
	return f, nil
}

func (h *haltFS) Unwrap() vfs.FS { return h.FS }

func (h *haltFS) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	if err := h.failed(); err != nil && category == compactionWrite && h.writers.Load() == 0 {
		return nil, err // or compactions could move the whole database into memory
	}
	return h.file(name, func() (vfs.File, error) { return h.FS.Create(name, category) })
}

func (h *haltFS) ReuseForWrite(oldName, name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	return h.file(name, func() (vfs.File, error) { return h.FS.ReuseForWrite(oldName, name, category) })
}

func (h *haltFS) OpenDir(name string) (vfs.File, error) {
	return h.file(name, func() (vfs.File, error) { return h.FS.OpenDir(name) })
}

func (h *haltFS) Rename(oldName, name string) error {
	h.try(func() error { return h.FS.Rename(oldName, name) })
	return nil
}

func (h *haltFS) Remove(name string) error {
	_ = h.spare.Remove(h.PathBase(name)) // it is seldom there
	h.try(func() error {
		if err := h.FS.Remove(name); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	})
	return nil
}

// Link may fail, since Pebble then copies the file.
func (h *haltFS) Link(oldName, name string) error {
	if h.halted() {
		return errors.ErrUnsupported
	}
	return h.FS.Link(oldName, name)
}

func (h *haltFS) Open(name string, options ...vfs.OpenOption) (vfs.File, error) {
	if f, err := h.spare.Open(h.PathBase(name)); err == nil {
		return f, nil
	}
	return h.FS.Open(name, options...)
}

func (h *haltFS) Stat(name string) (vfs.FileInfo, error) {
	if info, err := h.spare.Stat(h.PathBase(name)); err == nil {
		return info, nil
	}
	return h.FS.Stat(name)
}

type haltFile struct {
	vfs.File
	fs     *haltFS
	name   string
	onDisk int64
	spare  vfs.File
}

func (f *haltFile) Write(p []byte) (n int, err error) {
	if f.fs.try(func() error { _, err := f.File.Write(p); return err }) {
		f.onDisk += int64(len(p))
		return len(p), nil
	}
	if !strings.HasSuffix(f.name, ".sst") {
		return len(p), nil
	}
	if f.spare == nil {
		if err := f.moveToSpare(); err != nil {
			return 0, err
		}
	}
	return f.spare.Write(p)
}

func (f *haltFile) moveToSpare() (err error) {
	if f.spare, err = f.fs.spare.Create(f.fs.PathBase(f.name), vfs.WriteCategoryUnspecified); err != nil || f.onDisk == 0 {
		return err
	}
	start, err := f.fs.FS.Open(f.name)
	if err != nil {
		return err
	}
	_, err = io.CopyN(f.spare, start, f.onDisk)
	return errors.Join(err, start.Close())
}

func (f *haltFile) WriteAt(p []byte, offset int64) (int, error) {
	f.fs.try(func() error { _, err := f.File.WriteAt(p, offset); return err })
	return len(p), nil
}

// Preallocate is only a hint, whose errors Pebble ignores.
func (f *haltFile) Preallocate(offset, length int64) error {
	if f.fs.halted() {
		return nil
	}
	return f.File.Preallocate(offset, length)
}

func (f *haltFile) Sync() error {
	f.fs.try(f.File.Sync)
	return nil
}

func (f *haltFile) SyncData() error {
	f.fs.try(f.File.SyncData)
	return nil
}

func (f *haltFile) SyncTo(length int64) (full bool, _ error) {
	f.fs.try(func() (err error) { full, err = f.File.SyncTo(length); return err })
	return full, nil
}

func (f *haltFile) Close() error {
	if err := f.File.Close(); err != nil {
		f.fs.fail(err)
	}
	if f.spare != nil {
		return f.spare.Close()
	}
	return nil
}
