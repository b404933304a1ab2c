package isolatest

import (
	"context"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"

	"github.com/isola/isola/internal/server"
)

func (d *database) dsn() (string, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.address == nil {
		if err := d.serve(); err != nil {
			return "", err
		}
	}
	isURL := d.engine.Name == "postgres"
	var settings strings.Builder
	for _, setting := range d.login.Settings {
		name, text := setting[0], setting[1]
		if _, err := strconv.ParseFloat(text, 64); err != nil && !isURL { // the driver puts it in a SET as it is
			text = "'" + strings.NewReplacer(`'`, `''`, `\`, `\\`).Replace(text) + "'"
		}
		settings.WriteString("&" + name + "=" + strings.ReplaceAll(url.QueryEscape(text), "+", "%20"))
	}
	format := "%s:%s@tcp(%s)/%s?parseTime=true%s"
	if isURL {
		format = "postgres://%s:%s@%s/%s?sslmode=disable%s"
	}
	return fmt.Sprintf(format, d.engine.Superuser, password(), d.address, url.PathEscape(d.login.Database), &settings), nil
}

func (d *database) serve() error {
	protocol, err := server.ProtocolOf(d.engine)
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(context.Background())
	served := make(chan error, 1)
	go func() { served <- protocol.Serve(ctx, testListener{listener}, d.instance) }()
	d.address, d.stopServing = listener.Addr(), func() error {
		cancel()
		return <-served
	}
	return nil
}

// A testListener's connections suit thousands of short lives under the race detector.
type testListener struct{ net.Listener }

func (l testListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	// A port that lingered after each interleaving would soon leave none free.
	_ = conn.(*net.TCPConn).SetLinger(0)
	// Hiding the type keeps the server from raw system calls, across which the race detector cannot
	// see that one function ran before another.
	return struct{ net.Conn }{conn}, nil
}
