package wire

import (
	"io"
	"net"
	"syscall"
	"unsafe"
)

// A directConn reads and writes a socket without telling Go's scheduler of each system call.
//
// The socket never blocks, but a write to a local client often gives that client the core. The
// scheduler takes the pause for a blocked call and moves the other goroutines to another thread,
// which cost a tenth of sysbench's throughput. Waiting and deadlines remain the net package's.
type directConn struct {
	net.Conn
	raw         syscall.RawConn
	read, write transfer
}

// A transfer is one direction's system call. try is made once, so that a call allocates nothing.
type transfer struct {
	try    func(fd uintptr) (done bool)
	buffer []byte
	moved  int
	errno  syscall.Errno
}

func (t *transfer) init(call uintptr) {
	t.try = func(fd uintptr) bool {
		n, _, errno := syscall.RawSyscall(call, fd, uintptr(unsafe.Pointer(unsafe.SliceData(t.buffer))), uintptr(len(t.buffer)))
		t.moved, t.errno = int(n), errno
		return errno != syscall.EAGAIN
	}
}

func (t *transfer) run(when func(func(uintptr) bool) error, buffer []byte) (int, error) {
	t.buffer = buffer
	err := when(t.try)
	if t.buffer = nil; err == nil && t.errno != 0 {
		err = t.errno
	}
	if err != nil {
		return 0, err
	}
	return t.moved, nil
}

// direct returns a connection for one reader and one writer at a time.
func direct(socket net.Conn) net.Conn {
	tcp, ok := socket.(*net.TCPConn)
	if !ok {
		return socket
	}
	raw, err := tcp.SyscallConn()
	if err != nil {
		return socket
	}
	if peer, ok := tcp.RemoteAddr().(*net.TCPAddr); ok && peer.IP.IsLoopback() {
		// Loopback has no congestion, so BBR's pacing, where that is the default, is pure cost.
		_ = raw.Control(func(fd uintptr) {
			_ = syscall.SetsockoptString(int(fd), syscall.IPPROTO_TCP, syscall.TCP_CONGESTION, "reno")
		})
	}
	c := &directConn{Conn: socket, raw: raw}
	c.read.init(syscall.SYS_READ)
	c.write.init(syscall.SYS_WRITE)
	return c
}

func (c *directConn) Read(b []byte) (int, error) {
	n, err := c.read.run(c.raw.Read, b)
	if n == 0 && err == nil && len(b) > 0 {
		return 0, io.EOF
	}
	return n, err
}

func (c *directConn) Write(b []byte) (written int, err error) {
	for n := 0; written < len(b) && err == nil; written += n {
		n, err = c.write.run(c.raw.Write, b[written:])
	}
	return written, err
}
