package postgres

import (
	"bytes"
	"encoding/binary"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/isola/isola/internal/dialect/postgres/failure"
	"github.com/isola/isola/internal/wire"
)

const (
	lengthSize = 4
	// nullLength stands where a value's length would, for NULL.
	nullLength = 0xFFFFFFFF
)

func violation(format string, args ...any) error { return failure.New("08P01", format, args...) }

var errMalformed = violation("invalid message format")

// messages frames what one connection sends and receives.
type messages struct {
	socket *wire.Socket
	out    []byte
	start  int // of the length of the message being written
	// broken is why the connection must end. Once it is set, nothing more is read.
	broken error
}

// read returns the next message. Its body is valid until the session runs or another is read.
func (m *messages) read(limit int) (kind byte, body []byte, err error) {
	if m.broken != nil {
		return 0, nil, m.broken
	}
	if body, m.broken = m.socket.Take(1); m.broken == nil {
		kind = body[0]
		body, m.broken = m.readBody(limit)
	}
	return kind, body, m.broken
}

func (m *messages) readBody(limit int) ([]byte, error) {
	length, err := m.socket.Take(lengthSize)
	if err != nil {
		return nil, err
	}
	size := int(binary.BigEndian.Uint32(length)) - lengthSize
	if size < 0 || size > limit {
		return nil, violation("invalid message length")
	}
	return m.socket.Take(size)
}

// begin starts a message; its content is appended to out, and end finishes it.
func (m *messages) begin(kind byte) { m.start, m.out = len(m.out)+1, append(m.out, kind, 0, 0, 0, 0) }

func (m *messages) end() { binary.BigEndian.PutUint32(m.out[m.start:], uint32(len(m.out)-m.start)) }

func (m *messages) write(message pgproto3.BackendMessage) {
	out, err := message.Encode(m.out)
	if err != nil {
		m.broken = err
		return
	}
	m.out = out
}

func (m *messages) flush() error {
	var err error
	if m.out, err = m.socket.Send(m.out); m.broken == nil {
		m.broken = err
	}
	return m.broken
}

func (m *messages) flushIfFull() error {
	if len(m.out) < wire.FlushSize {
		return nil
	}
	return m.flush()
}

// A decoder takes fields off a message. Past the end it gives zeros, and remembers.
type decoder struct {
	rest      []byte
	malformed bool
}

func (d *decoder) bytes(n int) []byte {
	if n < 0 || n > len(d.rest) {
		d.rest, d.malformed = nil, true
		return nil
	}
	taken := d.rest[:n]
	d.rest = d.rest[n:]
	return taken
}

// uint reads an integer of n bytes.
func (d *decoder) uint(n int) int { return int(bigEndian(d.bytes(n))) }

func bigEndian(b []byte) (n uint64) {
	for _, digit := range b {
		n = n<<8 | uint64(digit)
	}
	return n
}

// terminated reads up to a zero byte.
func (d *decoder) terminated() []byte {
	text := d.bytes(bytes.IndexByte(d.rest, 0))
	d.bytes(1)
	return text
}

// finish checks that the fields that have been read were the whole message.
func (d *decoder) finish() error {
	if d.malformed || len(d.rest) > 0 {
		return errMalformed
	}
	return nil
}
