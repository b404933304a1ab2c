package store

import (
	"strings"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// A logFS wraps each of Pebble's log files as it is opened for writing. Pebble compares file systems,
// so it must be given a pointer.
type logFS struct {
	vfs.FS
	wrap func(f vfs.File, reused bool) vfs.File
	// receipts is set to wrap that file too, which is written with every sync of a log.
	receipts bool
}

func isLog(name string) bool { return strings.HasSuffix(name, ".log") }

func (fs logFS) Unwrap() vfs.FS { return fs.FS }

func (fs logFS) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	f, err := fs.FS.Create(name, category)
	if err != nil || !isLog(name) && (!fs.receipts || fs.PathBase(name) != receiptsDraft) {
		return f, err
	}
	return fs.wrap(f, false), nil
}

// ReuseForWrite is only ever called for a log.
func (fs logFS) ReuseForWrite(oldName, name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	f, err := fs.FS.ReuseForWrite(oldName, name, category)
	if err != nil {
		return nil, err
	}
	return fs.wrap(f, true), nil
}

const (
	// prewriteStep is how far ahead of its end a new log is filled with zeros.
	prewriteStep = 256 << 10
	// smallWrite is the most that calls for it. Beside a larger write the metadata costs little.
	smallWrite = 8 << 10
)

var zeros [prewriteStep]byte

// A prewrittenFile is filled with zeros ahead of its end. A sync of bytes that a file already has
// needs no change to its metadata, which takes two fifths off its time. Pebble gets the same by
// reusing old logs, but only once it has written several.
type prewrittenFile struct {
	vfs.File
	end, filled int64
}

func prewrite(f vfs.File, reused bool) vfs.File {
	if reused {
		return f
	}
	return &prewrittenFile{File: f}
}

func (f *prewrittenFile) Write(p []byte) (int, error) {
	n, err := f.File.Write(p)
	if f.end += int64(n); err == nil && f.end > f.filled && n <= smallWrite {
		_, _ = f.WriteAt(zeros[:], f.end) // they only save time, so a disk too full for them is no failure
		f.filled = f.end + prewriteStep
	}
	return n, err
}
