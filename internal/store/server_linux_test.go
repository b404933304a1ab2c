package store

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
)

func TestServerLogHoldsItsWritesAndThenZeros(t *testing.T) {
	path := filepath.Join(t.TempDir(), "1.log")
	f, err := (&logFS{FS: ServerFiles(), wrap: prewrite}).Create(path, vfs.WriteCategoryUnspecified)
	if err != nil {
		t.Fatal(err)
	}
	var want []byte
	for i, size := range []int{1, 0, smallWrite, prewriteStep - smallWrite, 1, smallWrite + 1, 2 * prewriteStep, 7} {
		part := bytes.Repeat([]byte{byte(i + 1)}, size)
		want = append(want, part...)
		n, err := f.Write(part)
		if err := errors.Join(err, f.SyncData()); err != nil || n != size {
			t.Fatalf("wrote %d of %d: %v", n, size, err)
		}
	}
	got, err := os.ReadFile(path)
	if err := errors.Join(err, f.Close()); err != nil || !bytes.Equal(got, append(want, make([]byte, prewriteStep)...)) {
		t.Errorf("the log has %d bytes after writes of %d: %v", len(got), len(want), err)
	}
}

func TestRawCallsReportErrors(t *testing.T) {
	dir, err := vfs.Default.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = dir.Close() }()
	f := &quickFile{File: dir, fd: dir.Fd()}
	if n, err := f.Write([]byte("x")); n != 0 || !errors.Is(err, syscall.EBADF) {
		t.Errorf("Write: %d, %v", n, err)
	}
	if n, err := f.WriteAt([]byte("x"), 0); n != 0 || !errors.Is(err, syscall.EBADF) {
		t.Errorf("WriteAt: %d, %v", n, err)
	}
	if f.fd = vfs.InvalidFd; !errors.Is(f.SyncData(), syscall.EBADF) {
		t.Error("a failed sync is not reported")
	}
}
