package store

import (
	"os"
	"syscall"
	"time"
	"unsafe"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// quickSync is the longest that syncs may usually take if they are to bypass the scheduler.
const quickSync = time.Millisecond

// ServerFiles is the real file system for a process that is only a database.
//
// While the disk is quick, it writes and syncs the log without telling Go's scheduler. The scheduler answers
// each blocking call by moving goroutines to another thread and polling for the next such call,
// which cost a tenth of pgbench's throughput. The price is that a garbage collection must wait
// for the sync, which is why an embedded database does not do this.
func ServerFiles() vfs.FS {
	return &logFS{FS: vfs.Default, receipts: true, wrap: func(f vfs.File, _ bool) vfs.File { return &quickFile{File: f, fd: f.Fd()} }}
}

type quickFile struct {
	vfs.File
	fd    uintptr
	usual time.Duration // a moving average of the syncs
}

func (f *quickFile) Write(p []byte) (int, error) {
	if f.usual > quickSync || len(p) > smallWrite {
		return f.File.Write(p)
	}
	n, _, errno := syscall.RawSyscall(syscall.SYS_WRITE, f.fd, uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(len(p)))
	if errno != 0 {
		n = 0
	}
	if int(n) == len(p) {
		return len(p), nil
	}
	rest, err := f.File.Write(p[n:]) // which meets any error again, and words it
	return int(n) + rest, err
}

func (f *quickFile) WriteAt(p []byte, offset int64) (int, error) {
	if len(p) <= smallWrite && offset == 0 { // zero is passed alike on 32 and 64 bits
		n, _, errno := syscall.RawSyscall6(syscall.SYS_PWRITE64, f.fd, uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(len(p)), 0, 0, 0)
		if errno == 0 && int(n) == len(p) {
			return len(p), nil
		}
	}
	return f.File.WriteAt(p, offset)
}

func (f *quickFile) SyncData() error {
	start := time.Now()
	defer func() { f.usual += (time.Since(start) - f.usual) / 16 }()
	if f.usual > quickSync {
		return f.File.SyncData()
	}
	switch _, _, errno := syscall.RawSyscall(syscall.SYS_FDATASYNC, f.fd, 0, 0); errno {
	case 0:
		return nil
	case syscall.EINTR:
		return f.File.SyncData()
	default:
		return os.NewSyscallError("fdatasync", errno)
	}
}
