package store

import (
	"strings"

	"github.com/cockroachdb/pebble/v2/vfs"
)

const (
	// prewriteStep is how far ahead of its end a new log is filled with zeros.
	prewriteStep = 256 << 10
	// smallWrite is the most that calls for it. Beside a larger write the metadata costs little.
	smallWrite = 8 << 10
)

var zeros [prewriteStep]byte

// prewritingFS fills new log files with zeros ahead of the log. A sync of bytes that a file already
// has needs no change to its metadata, which takes two fifths off its time. Pebble gets the same
// by reusing old logs, but only once it has written several.
type prewritingFS struct{ vfs.FS }

func (fs prewritingFS) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	f, err := fs.FS.Create(name, category)
	if err != nil || !strings.HasSuffix(name, ".log") {
		return f, err
	}
	return &prewrittenFile{File: f}, nil
}

func (fs prewritingFS) Unwrap() vfs.FS { return fs.FS }

type prewrittenFile struct {
	vfs.File
	end, filled int64
}

func (f *prewrittenFile) Write(p []byte) (int, error) {
	n, err := f.File.Write(p)
	if f.end += int64(n); err == nil && f.end > f.filled && n <= smallWrite {
		_, err = f.WriteAt(zeros[:], f.end)
		f.filled = f.end + prewriteStep
	}
	return n, err
}
