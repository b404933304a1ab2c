package mariadb_test

import (
	"encoding/binary"
	"io"
	"math/rand/v2"
	"net"
	"strings"
	"testing"
)

// A rawClient sends bytes that no driver would.
type rawClient struct {
	t *testing.T
	net.Conn
}

func dial(t *testing.T, address string) rawClient {
	t.Helper()
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", address)
	must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	c := rawClient{t, conn}
	c.receive()
	return c
}

func (c rawClient) send(sequence byte, message string) {
	_, _ = c.Write(append(binary.LittleEndian.AppendUint32(nil, uint32(len(message))|uint32(sequence)<<24), message...))
}

// receive returns the next packet, or nil if the server has closed the connection.
func (c rawClient) receive() []byte {
	var header [4]byte
	if _, err := io.ReadFull(c, header[:]); err != nil {
		return nil
	}
	message := make([]byte, binary.LittleEndian.Uint32(header[:])&0xFFFFFF)
	_, err := io.ReadFull(c, message)
	must(c.t, err)
	return message
}

func (c rawClient) command(message string) []byte {
	c.send(0, message)
	return c.receive()
}

func (c rawClient) login() {
	c.t.Helper()
	const protocol41AndSecure = "\x00\x82\x00\x00"
	c.send(1, protocol41AndSecure+strings.Repeat("\x00", 28)+"root\x00\x00")
	if answer := c.receive(); len(answer) == 0 || answer[0] != 0 {
		c.t.Fatalf("login: %q", answer)
	}
}

func errorCode(answer []byte) int {
	if len(answer) < 3 || answer[0] != 0xFF {
		return 0
	}
	return int(binary.LittleEndian.Uint16(answer[1:]))
}

func TestMalformedPacketsGetErrors(t *testing.T) {
	address := serve(t)
	bystander := pool(t, "root", address, "multiStatements=true")
	exec(t, bystander, "CREATE TABLE t (id INT); BEGIN; INSERT INTO t VALUES (1)")

	c := dial(t, address)
	if c.send(1, "short"); errorCode(c.receive()) != 1043 || c.receive() != nil {
		t.Error("a short login must get 1043 and be closed")
	}
	c = dial(t, address)
	c.login()
	if c.send(5, "\x0e"); errorCode(c.receive()) != 1156 {
		t.Error("a packet out of order must get 1156")
	}

	c = dial(t, address)
	c.login()
	c.command("\x16DO ?, ?")
	for range 3 { // the two parameters and the end of their list
		c.receive()
	}
	const execute = "\x17\x01\x00\x00\x00\x00\x01\x00\x00\x00"
	for message, want := range map[string]int{"\x7f": 1047, "\x17\x09\x00\x00\x00": 1243, execute: 1210, execute + "\x00\x01\x08\x00\x08\x00\x01": 1210} {
		if got := errorCode(c.command(message)); got != want {
			t.Errorf("%q: got %d, want %d", message, got, want)
		}
	}
	r := rand.New(rand.NewPCG(1, 0))
	for range 3000 {
		values := make([]byte, r.IntN(30))
		for i := range values {
			values[i] = byte(r.IntN(256) >> r.IntN(8))
		}
		message := execute + "\x00\x01" + string([]byte{byte(r.IntN(17)), 0, byte(246 + r.IntN(10)), 0}) + string(values)
		if answer := c.command(message); answer == nil || answer[0] != 0 && errorCode(answer) != 1210 {
			t.Fatalf("%q: answer %q", message, answer)
		}
	}
	if got := scan(t, bystander, "COMMIT; SELECT COUNT(*) FROM t"); got != "1" {
		t.Errorf("the other connection's table has %s rows", got)
	}
}
