package server_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"database/sql/driver"
	"io"
	"net"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/server"
	"github.com/isola/isola/internal/session"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// certify returns a certificate for loopback, and the settings of a client that verifies it.
func certify(t *testing.T) (*tls.Certificate, *tls.Config) {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P384(), rand.Reader)
	check(t, err)
	form := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	der, err := x509.CreateCertificate(rand.Reader, form, form, key.Public(), key)
	check(t, err)
	leaf, err := x509.ParseCertificate(der)
	check(t, err)
	roots := x509.NewCertPool()
	roots.AddCert(leaf)
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}, &tls.Config{RootCAs: roots, ServerName: "127.0.0.1", NextProtos: []string{"postgresql"}}
}

// An exposedListener is on loopback, and claims not to be.
type exposedListener struct{ net.Listener }

func (exposedListener) Addr() net.Addr { return &net.TCPAddr{IP: net.IPv4zero} }

func serve(t *testing.T, e *session.Engine, security server.Security, exposed bool, password string) string {
	t.Helper()
	instance, err := session.Open(session.Options{Engine: e})
	check(t, err)
	check(t, instance.SetSuperuser(password))
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	check(t, err)
	address := listener.Addr().String()
	if exposed {
		listener = exposedListener{listener}
	}
	listener, _ = security.Guard(listener)
	protocol, err := server.ProtocolOf(e)
	check(t, err)
	served := make(chan error)
	go func() { served <- protocol.Serve(t.Context(), listener, instance) }()
	t.Cleanup(func() {
		check(t, <-served)
		check(t, instance.Close())
	})
	return address
}

// Each client waits in a statement, so that its socket is watched, and then runs another.
var clients = map[*session.Engine]func(t *testing.T, address, password string, secure *tls.Config) error{
	engine.MariaDB: func(t *testing.T, address, password string, secure *tls.Config) error {
		t.Helper()
		config := mysql.NewConfig()
		config.Net, config.Addr, config.User, config.Passwd, config.TLS = "tcp", address, "root", password, secure
		connector, err := mysql.NewConnector(config)
		check(t, err)
		conn, err := connector.Connect(t.Context())
		if err != nil {
			return err
		}
		defer func() { _ = conn.Close() }()
		for _, text := range []string{"DO SLEEP(0.02)", "DO 1"} {
			_, err := conn.(driver.ExecerContext).ExecContext(t.Context(), text, nil)
			check(t, err)
		}
		return nil
	},
	engine.Postgres: func(t *testing.T, address, password string, secure *tls.Config) error {
		t.Helper()
		return logInToPostgres(t, "postgres://postgres:"+password+"@"+address+"?sslmode=disable", secure)
	},
}

func logInToPostgres(t *testing.T, url string, secure *tls.Config) error {
	t.Helper()
	config, err := pgconn.ParseConfig(url)
	check(t, err)
	config.TLSConfig, config.Fallbacks = secure, nil
	conn, err := pgconn.ConnectConfig(t.Context(), config)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(t.Context()) }()
	check(t, conn.Exec(t.Context(), "SELECT pg_sleep(0.02)").Close())
	return conn.Ping(t.Context())
}

func TestWhoIsAdmitted(t *testing.T) {
	certificate, secure := certify(t)
	certified, waived := server.Security{Certificate: certificate}, server.Security{AllowPlaintext: true}
	for i, c := range []struct {
		security        server.Security
		exposed         bool
		password, given string
		client          *tls.Config
		refusal         string
	}{
		{certified, false, "", "", nil, ""},
		{certified, false, "", "", secure, ""},
		{certified, true, "secret", "secret", secure, ""},
		{certified, true, "secret", "wrong", secure, "(28"},
		{certified, true, "secret", "secret", nil, "--allow-plaintext"},
		{certified, true, "", "", secure, "(28"},
		{waived, true, "secret", "secret", nil, ""},
		{waived, true, "", "", nil, "(28"},
		{waived, true, "secret", "secret", secure, "TLS"},
	} {
		for e, logIn := range clients {
			t.Run(e.Name+strconv.Itoa(i), func(t *testing.T) {
				err := logIn(t, serve(t, e, c.security, c.exposed, c.password), c.given, c.client)
				if (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(strings.ReplaceAll(err.Error(), "SQLSTATE ", ""), c.refusal) {
					t.Fatalf("got %v, want %q", err, c.refusal)
				}
			})
		}
	}
	if _, ok := (server.Security{}).Guard(exposedListener{}); ok {
		t.Error("an exposed listener needs neither a certificate nor a waiver")
	}
}

func TestChannelBindingAndDirectTLS(t *testing.T) {
	certificate, secure := certify(t)
	address := serve(t, engine.Postgres, server.Security{Certificate: certificate}, true, "secret")
	for _, option := range []string{"channel_binding=require", "channel_binding=disable", "sslnegotiation=direct"} {
		check(t, logInToPostgres(t, "postgres://postgres:secret@"+address+"?sslmode=require&"+option, secure))
	}
}

func TestPlaintextBeforeTheHandshakeIsNoLogin(t *testing.T) {
	certificate, secure := certify(t)
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", serve(t, engine.Postgres, server.Security{Certificate: certificate}, false, ""))
	check(t, err)
	defer func() { _ = conn.Close() }()
	early, _ := new(pgproto3.SSLRequest).Encode(nil)
	early, _ = (&pgproto3.StartupMessage{ProtocolVersion: pgproto3.ProtocolVersion30, Parameters: map[string]string{"user": "postgres"}}).Encode(early)
	_, err = conn.Write(early)
	check(t, err)
	_, err = io.ReadFull(conn, make([]byte, 1))
	check(t, err)
	if tls.Client(conn, secure).HandshakeContext(t.Context()) == nil {
		t.Fatal("the handshake went on past a message in the clear")
	}
}
