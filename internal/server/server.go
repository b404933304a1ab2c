// Package server pairs each engine with the protocol by which clients reach it.
package server

import (
	"context"
	"fmt"
	"net"

	"github.com/isola/isola/internal/session"
	"github.com/isola/isola/internal/wire/mariadb"
	"github.com/isola/isola/internal/wire/postgres"
)

// A Protocol is how clients reach an engine.
type Protocol struct {
	Address string // the default
	Serve   func(context.Context, net.Listener, *session.Instance) error
	// Client returns the usual client's command, up to the name of the database.
	Client func(host string, port int, user string, needsPassword bool) string
}

var protocols = map[string]Protocol{
	"mariadb": {"127.0.0.1:3306", mariadb.Serve, func(host string, port int, user string, needsPassword bool) string {
		if needsPassword {
			user += " -p"
		}
		return fmt.Sprintf("mariadb -h %s -P %d -u %s", host, port, user)
	}},
	"postgres": {"127.0.0.1:5432", postgres.Serve, func(host string, port int, user string, _ bool) string {
		return fmt.Sprintf("psql -h %s -p %d -U %s", host, port, user)
	}},
}

// ProtocolOf returns an engine's protocol.
func ProtocolOf(e *session.Engine) (Protocol, error) {
	p, ok := protocols[e.Name]
	if !ok {
		return p, fmt.Errorf("the %s engine has no client protocol; embed it through database/sql", e.Name)
	}
	return p, nil
}

// MayGoWithoutPassword reports whether a data directory, or memory if there is none, may be served
// at an address to anyone who can reach it.
func MayGoWithoutPassword(dir string, address net.Addr) bool {
	tcp, ok := address.(*net.TCPAddr)
	return dir == "" && ok && tcp.IP.IsLoopback()
}
