package mariadb

import (
	"bytes"
	"encoding/binary"

	"github.com/go-mysql-org/go-mysql/mysql"

	"github.com/isola/isola/internal/dialect/mariadb/failure"
	"github.com/isola/isola/internal/wire"
)

const headerSize = 4

// packets frames the messages of one connection.
type packets struct {
	socket   *wire.Socket
	sequence byte

	out   []byte
	start int // of the message being written
}

// read returns the next message, which is valid until the one after it is read.
func (p *packets) read(limit int) ([]byte, error) {
	var whole []byte
	for {
		header, err := p.socket.Take(headerSize)
		if err != nil {
			return nil, err
		}
		size, sequence := int(binary.LittleEndian.Uint32(header))&mysql.MaxPayloadLen, header[3]
		if p.sequence++; sequence != p.sequence-1 {
			return nil, failure.PacketOrder.New()
		}
		if len(whole)+size > limit {
			return nil, failure.PacketTooLarge.New()
		}
		part, err := p.socket.Take(size)
		if whole == nil && size < mysql.MaxPayloadLen {
			return part, err
		}
		if whole = append(whole, part...); err != nil || size < mysql.MaxPayloadLen {
			return whole, err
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

func (p *packets) flush() (err error) {
	p.out, err = p.socket.Send(p.out)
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
