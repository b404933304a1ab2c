package postgres_test

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"net"
	"strings"
	"testing"

	proto "github.com/jackc/pgx/v5/pgproto3"
)

// A rawClient sends messages in orders that no driver would.
type rawClient struct {
	*proto.Frontend
	conn net.Conn
}

func dial(t *testing.T, address string) rawClient {
	t.Helper()
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", address)
	must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return rawClient{proto.NewFrontend(conn, conn), conn}
}

func logIn(t *testing.T, address string) rawClient {
	t.Helper()
	c := dial(t, address)
	c.exchange(&proto.StartupMessage{ProtocolVersion: proto.ProtocolVersion30, Parameters: map[string]string{"user": "postgres"}})
	return c
}

// exchange sums up the answers, up to ReadyForQuery or the connection's end.
func (c rawClient) exchange(messages ...proto.FrontendMessage) (summary string) {
	for _, m := range messages {
		c.Send(m)
	}
	_ = c.Flush()
	for {
		message, _ := c.Receive()
		switch m := message.(type) {
		case nil:
			return summary + "closed"
		case *proto.ReadyForQuery:
			return summary + string(m.TxStatus)
		case *proto.ErrorResponse:
			summary += m.Code + ", "
		case *proto.DataRow:
			summary += fmt.Sprintf("%s, ", m.Values)
		case *proto.CommandComplete:
			summary += string(m.CommandTag) + ", "
		case *proto.ParameterDescription:
			summary += fmt.Sprint(m.ParameterOIDs, ", ")
		case *proto.ParseComplete, *proto.BindComplete, *proto.ParameterStatus:
		default:
			summary += strings.TrimPrefix(fmt.Sprintf("%T, ", m), "*pgproto3.")
		}
	}
}

type batch = []proto.FrontendMessage

func run(statements ...string) (messages batch) {
	for _, text := range statements {
		messages = append(messages, &proto.Parse{Query: text}, &proto.Bind{}, &proto.Execute{})
	}
	return messages
}

func TestExtendedProtocol(t *testing.T) {
	c := logIn(t, serve(t, ""))
	bind := &proto.Bind{DestinationPortal: "p", PreparedStatement: "s", Parameters: [][]byte{[]byte("0")}}
	two := &proto.Execute{Portal: "p", MaxRows: 2}
	for _, step := range []struct {
		messages batch
		want     string
	}{
		{run("CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t VALUES (1), (2), (3)", ""), "CREATE TABLE, INSERT 0 3, EmptyQueryResponse, I"},
		{run("INSERT INTO t VALUES (4)", "INSERT INTO t VALUES (1)", "SELECT 1"), "INSERT 0 1, 23505, I"},
		{append(run("DELETE FROM t"), two), "DELETE 3, 34000, I"},
		{append(run("DELETE FROM t"), &proto.Execute{}), "DELETE 3, 55000, I"},
		{run("SELECT 1; SELECT 2"), "42601, I"},
		{batch{&proto.Parse{Name: "s", Query: "SELECT * FROM t WHERE id > $1 ORDER BY id"}, &proto.Describe{ObjectType: 'S', Name: "s"}}, "[23], RowDescription, I"},
		{batch{&proto.Parse{Name: "s"}}, "42P05, I"},
		{batch{&proto.Bind{PreparedStatement: "s"}}, "08P01, I"},
		{append(run("BEGIN"), bind, two), "BEGIN, [1], [2], PortalSuspended, T"},
		{batch{two, two}, "[3], SELECT 1, SELECT 0, T"},
		{batch{bind}, "42P03, E"},
		{run("SELECT 1"), "25P02, E"},
		{append(run("COMMIT"), two), "ROLLBACK, 34000, I"},
		{append(run("ALTER TABLE t ADD n int"), bind, two), "ALTER TABLE, 0A000, I"},
		{append(run("DEALLOCATE s"), bind), "DEALLOCATE, 26000, I"},
		{batch{&proto.Close{ObjectType: 'S', Name: "s"}}, "CloseComplete, I"},
	} {
		equal(t, c.exchange(append(step.messages, &proto.Sync{})...), step.want)
	}
}

func TestBadMessages(t *testing.T) {
	address := serve(t, "")
	c := dial(t, address)
	equal(t, c.exchange(&proto.StartupMessage{ProtocolVersion: 2 << 16}), "0A000, closed")
	newer := &proto.StartupMessage{ProtocolVersion: 3<<16 | 9, Parameters: map[string]string{"user": "postgres", "_pq_.x": "y"}}
	equal(t, dial(t, address).exchange(newer), "NegotiateProtocolVersion, AuthenticationOk, BackendKeyData, I")
	for _, bytes := range []string{"?\x00\x00\x00\x04", "Q\x00\x00\x00\x03", "Q\xff\xff\xff\xff"} {
		c = logIn(t, address)
		_, _ = c.conn.Write([]byte(bytes))
		equal(t, c.exchange(), "08P01, closed")
	}

	c = logIn(t, address)
	r := rand.New(rand.NewPCG(1, 0))
	noise := func() []byte {
		b := make([]byte, r.IntN(24))
		for i := range b {
			b[i] = byte(r.IntN(256) >> r.IntN(16))
		}
		return b
	}
	oids := []uint32{16, 20, 21, 26, 700, 1007, 1082, 1083, 1114, 1186, 1700, 2205, 2950}
	for i := range 4000 {
		c.Send(&proto.Parse{Query: "SELECT $1", ParameterOIDs: []uint32{oids[i%len(oids)]}})
		c.Send(&proto.Bind{ParameterFormatCodes: []int16{1}, Parameters: [][]byte{noise()}, ResultFormatCodes: []int16{1}})
		c.Send(&proto.Execute{})
		must(t, c.Flush())
		body := noise()
		_, _ = c.conn.Write(append(binary.BigEndian.AppendUint32([]byte{"PBDEC"[r.IntN(5)]}, uint32(4+len(body))), body...))
		if got := c.exchange(&proto.Sync{}); !strings.HasSuffix(got, "I") || strings.Contains(got, "XX000") {
			t.Fatalf("round %d: %s", i, got)
		}
	}
}
