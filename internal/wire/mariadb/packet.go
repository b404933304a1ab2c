package mariadb

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"net"
	"time"

	"github.com/go-mysql-org/go-mysql/mysql"

	"github.com/isola/isola/internal/dialect/mariadb/failure"
)

const (
	headerSize = 4
	readSize   = 16 << 10
	// flushSize is how much of a result is gathered before it is sent.
	flushSize = 64 << 10
	// writeTimeout ends a connection whose client has stopped reading, and frees its locks.
	writeTimeout = 60 * time.Second
)

// packets frames the messages of one connection.
type packets struct {
	socket   net.Conn
	reader   *bufio.Reader
	sequence byte

	out   []byte
	start int // of the message being written
	// writeDeadline is renewed only when it gets near, which is cheaper than for each write.
	writeDeadline time.Time
}

// read returns the next message, which is valid until the one after it is read.
func (p *packets) read(limit int) ([]byte, error) {
	var whole bytes.Buffer
	for {
		header, err := p.reader.Peek(headerSize)
		if err != nil {
			return nil, err
		}
		size, sequence := int(binary.LittleEndian.Uint32(header))&mysql.MaxPayloadLen, header[3]
		if p.sequence++; sequence != p.sequence-1 {
			return nil, failure.PacketOrder.New()
		}
		if whole.Len()+size > limit {
			return nil, failure.PacketTooLarge.New()
		}
		_, _ = p.reader.Discard(headerSize)
		if whole.Len() == 0 && size <= readSize {
			message, err := p.reader.Peek(size)
			_, _ = p.reader.Discard(len(message))
			return message, err
		}
		// The buffer grows with what arrives, not with what the header promises.
		if _, err := io.CopyN(&whole, p.reader, int64(size)); err != nil || size < mysql.MaxPayloadLen {
			return whole.Bytes(), err
		}
	}
}

// begin starts a message; its content is appended to out, and end finishes it.
func (p *packets) begin() { p.start, p.out = len(p.out), append(p.out, 0, 0, 0, 0) }

func (p *packets) end() {
	size := len(p.out) - p.start - headerSize
	binary.LittleEndian.PutUint32(p.out[p.start:], uint32(min(size, mysql.MaxPayloadLen))|uint32(p.sequence)<<24)
	if p.sequence++; size >= mysql.MaxPayloadLen {
		cut := p.start + headerSize + mysql.MaxPayloadLen
		rest := bytes.Clone(p.out[cut:])
		p.out = p.out[:cut]
		p.begin()
		p.out = append(p.out, rest...)
		p.end()
	}
}

func (p *packets) flush() error {
	if len(p.out) == 0 {
		return nil
	}
	if time.Until(p.writeDeadline) < writeTimeout {
		p.writeDeadline = time.Now().Add(writeTimeout + time.Second)
		_ = p.socket.SetWriteDeadline(p.writeDeadline) // it fails only where the write will
	}
	_, err := p.socket.Write(p.out)
	if p.out = p.out[:0]; cap(p.out) > 4*flushSize {
		p.out = nil
	}
	return err
}

func appendCounted(b []byte, s string) []byte {
	return append(mysql.AppendLengthEncodedInteger(b, uint64(len(s))), s...)
}

// A decoder takes fields off a message. Past the end it gives zeros, and remembers.
type decoder struct {
	rest      []byte
	malformed bool
}

func (d *decoder) bytes(n uint64) []byte {
	if n > uint64(len(d.rest)) {
		d.rest, d.malformed = nil, true
		return nil
	}
	taken := d.rest[:n]
	d.rest = d.rest[n:]
	return taken
}

// uint reads a little-endian integer of n bytes.
func (d *decoder) uint(n uint64) uint64 { return mysql.FixedLengthInt(d.bytes(n)) }

func (d *decoder) counted() []byte {
	switch size := d.uint(1); size {
	case 0xFC, 0xFD:
		return d.bytes(d.uint(size - 0xFA))
	case 0xFE:
		return d.bytes(d.uint(8))
	default:
		return d.bytes(size)
	}
}

// terminated reads up to a zero byte or the end.
func (d *decoder) terminated() string {
	text, rest, _ := bytes.Cut(d.rest, []byte{0})
	d.rest = rest
	return string(text)
}
