package fuzz

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	proto "github.com/jackc/pgx/v5/pgproto3"

	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/server"
	"github.com/isola/isola/internal/session"
)

// A script is a listener with one client in memory, which sends its bytes and hangs up.
type script struct {
	sent     io.Reader
	received bytes.Buffer
	accepted bool
	ctx      context.Context
	end      context.CancelFunc
}

func (s *script) Accept() (net.Conn, error) {
	if !s.accepted {
		s.accepted = true
		return s, nil
	}
	<-s.ctx.Done()
	return nil, net.ErrClosed
}

func (s *script) Read(b []byte) (int, error)     { return s.sent.Read(b) }
func (s *script) Write(b []byte) (int, error)    { return s.received.Write(b) }
func (s *script) Close() error                   { s.end(); return nil }
func (*script) Addr() net.Addr                   { return &net.TCPAddr{IP: net.IPv6loopback} }
func (s *script) LocalAddr() net.Addr            { return s.Addr() }
func (s *script) RemoteAddr() net.Addr           { return s.Addr() }
func (*script) SetDeadline(time.Time) error      { return nil }
func (*script) SetReadDeadline(time.Time) error  { return nil }
func (*script) SetWriteDeadline(time.Time) error { return nil }

// converse returns what a server answers to some bytes. The client must leave no lock behind,
// unless it has prepared a transaction.
func converse(t *testing.T, e *session.Engine, sent []byte) []byte {
	t.Helper()
	protocol, err := server.ProtocolOf(e)
	must(t, err)
	s, instance := &script{sent: bytes.NewReader(sent)}, open(t, e)
	s.ctx, s.end = context.WithTimeout(t.Context(), patience)
	if err := protocol.Serve(s.ctx, s, instance); !errors.Is(err, net.ErrClosed) {
		must(t, err)
	}
	if locks := instance.Locks().All(); len(locks) > 0 && !bytes.Contains(bytes.ToLower(sent), []byte("prepare")) {
		t.Errorf("locks are left: %v", locks)
	}
	return s.received.Bytes()
}

// gap parts the messages of an input, so that a change to one need not get its length right.
const gap = "\n\n"

var (
	mariadbLogin  = "\x01\x80\x82\x03\x00" + strings.Repeat("\x00", 28) + "root\x00\x00" + gap + "\x00\x02test"
	postgresLogin = "\x00\x03\x00\x00user\x00postgres\x00options\x00-c TimeZone=UTC\x00\x00"
)

// frameMariaDB takes messages that each start with their sequence number.
func frameMariaDB(messages []byte) (sent []byte) {
	for m := range bytes.SplitSeq(messages, []byte(gap)) {
		if len(m) > 0 {
			sent = append(binary.LittleEndian.AppendUint32(sent, uint32(len(m)-1)|uint32(m[0])<<24), m[1:]...)
		}
	}
	return sent
}

// framePostgres takes messages of which all but the first start with their kind.
func framePostgres(messages []byte) (sent []byte) {
	for i, m := range bytes.Split(messages, []byte(gap)) {
		if i > 0 && len(m) > 0 {
			sent, m = append(sent, m[0]), m[1:]
		}
		sent = append(binary.BigEndian.AppendUint32(sent, uint32(4+len(m))), m...)
	}
	return sent
}

func FuzzMariaDBPackets(f *testing.F) {
	const execute = "\x00\x17\x01\x00\x00\x00\x00\x01\x00\x00\x00"
	for _, messages := range [][]string{
		{"\x00\x03BEGIN; UPDATE t SET n = 1; SELECT * FROM t", "\x00\x0e", "\x00\x04t\x00", "\x00\x09", "\x00\x1b\x01\x00", "\x00\x1f", "\x00\x01"},
		{"\x00\x16SELECT ?, ?, ?, ?, t.* FROM t", execute + "\x00\x01\x08\x80\x05\x00\x0c\x00\x0b\x00" + "12345678abcdefgh" +
			"\x0b\xe8\x07\x02\x1d\x01\x02\x03\x01\x00\x00\x00" + "\x08\x01\x01\x00\x00\x00\x02\x03\x04", "\x00\x19\x01\x00\x00\x00"},
		{"\x00\x16UPDATE t SET s = ?, d = ?", "\x00\x18\x01\x00\x00\x00\x00\x00long", execute + "\x00\x01\xfe\x00\xf6\x00\x031.5", "\x00\x1a\x01\x00\x00\x00"},
		{"\x00\x03LOAD DATA LOCAL INFILE 'f' INTO TABLE t FIELDS TERMINATED BY ',' ENCLOSED BY '\"' (id, s)", "\x028,\"a\"\n9,\\N\n", "\x03"},
		{"\x00\x11root\x00\x00test\x00\x2d\x00other\x00", "\x02", "\x00\x0c\x01\x00\x00\x00"},
	} {
		f.Add([]byte(mariadbLogin+gap+strings.Join(messages, gap)), []byte("\x09\x00\x00\x00\x03"))
	}
	f.Fuzz(func(t *testing.T, messages, tail []byte) {
		sent := frameMariaDB(messages)
		for rest := converse(t, engine.MariaDB, append(sent, tail...)); len(rest) > 0; {
			size := 4 + int(binary.LittleEndian.Uint32(rest)&0xFFFFFF)
			if size > len(rest) {
				t.Fatalf("the answer ends within a packet: %q", rest)
			}
			if m := rest[4:size]; len(m) > 0 && m[0] == 0xFF && bytes.Contains(m, []byte("%!")) && !bytes.Contains(sent, []byte("%!")) {
				t.Errorf("an error is misprinted: %q", m)
			}
			rest = rest[size:]
		}
	})
}

func FuzzPostgresPackets(f *testing.F) {
	add := func(messages ...proto.FrontendMessage) {
		input := []byte(postgresLogin)
		for _, m := range messages {
			encoded, err := m.Encode(nil)
			must(f, err)
			input = append(append(append(input, gap...), encoded[0]), encoded[5:]...)
		}
		f.Add(input, []byte("Q\x00\x00\x00\x09"))
	}
	const one, zeros = "\x00\x00\x00\x01", "\x00\x00\x00\x00"
	var values [][]byte
	row := []byte("PGCOPY\n\xff\r\n\x00" + zeros + zeros + "\x00\x0a")
	for _, v := range []string{
		"\x01", "\xff", one + zeros + "\x00\x00\x00\x17" + one + one + "\x00\x00\x00\x04" + one, one + zeros + "\x00\x00\x00\x19" + one + one + one + "a",
		"\x01{\"a\": [1]}", zeros + one + one + one, zeros + one, "0123456789abcdef", "\x02\x20\x00\x04\x0a\x00\x00\x01", "\x00\x01\x00\x00\x00\x00\x00\x02\x00\x07",
	} {
		values, row = append(values, []byte(v)), append(binary.BigEndian.AppendUint32(row, uint32(len(v))), v...)
	}
	query := func(text string) *proto.Query { return &proto.Query{String: text} }
	inBinary := []int16{1}
	add(&proto.Parse{Query: "INSERT INTO u VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10) RETURNING *"},
		&proto.Bind{ParameterFormatCodes: inBinary, Parameters: values, ResultFormatCodes: inBinary}, &proto.Execute{}, &proto.Sync{}, query("TABLE u"))
	add(query("BEGIN"), &proto.Parse{Name: "s", Query: "SELECT * FROM t WHERE id > $1 FOR UPDATE", ParameterOIDs: []uint32{20}},
		&proto.Describe{ObjectType: 'S', Name: "s"}, &proto.Bind{DestinationPortal: "p", PreparedStatement: "s", Parameters: [][]byte{[]byte("0")}},
		&proto.Execute{Portal: "p", MaxRows: 1}, &proto.Flush{}, &proto.Execute{Portal: "p"}, &proto.Close{ObjectType: 'P', Name: "p"}, &proto.Sync{})
	add(query("COPY u FROM STDIN (FORMAT binary); COPY u TO STDOUT"), &proto.CopyData{Data: append(row, 0xFF, 0xFF)}, &proto.CopyDone{})
	add(query("COPY t (id, s) FROM STDIN; COPY t TO STDOUT (FORMAT binary)"), &proto.CopyData{Data: []byte("8\ta\\x41\\101\n9\t\\N\n\\.\n")}, &proto.CopyDone{})
	add(query("COPY t (id, s) FROM STDIN (FORMAT csv, HEADER)"), &proto.CopyData{Data: []byte("id,s\r\n8,\"a\"\"\"\r\n")}, &proto.CopyFail{}, &proto.Terminate{})
	f.Fuzz(func(t *testing.T, messages, tail []byte) {
		sent := framePostgres(messages)
		// N alone declines encryption.
		for rest := bytes.TrimLeft(converse(t, engine.Postgres, append(sent, tail...)), "N"); len(rest) > 0; {
			size := 1 + int(binary.BigEndian.Uint32(rest[1:]))
			m, err := proto.NewFrontend(bytes.NewReader(rest[:min(size, len(rest))]), io.Discard).Receive()
			if err != nil {
				t.Fatalf("%v in the answer %q", err, rest)
			}
			if e, ok := m.(*proto.ErrorResponse); ok && (e.Code == "XX000" || strings.Contains(e.Message, "%!") && !bytes.Contains(sent, []byte("%!"))) {
				t.Errorf("an error has no proper form: %s %s", e.Code, e.Message)
			}
			rest = rest[size:]
		}
	})
}
