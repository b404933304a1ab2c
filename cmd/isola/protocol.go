package main

import (
	"context"
	"fmt"
	"net"

	"github.com/isola/isola/internal/session"
	"github.com/isola/isola/internal/wire/mariadb"
	"github.com/isola/isola/internal/wire/postgres"
)

// A protocol is how clients reach an engine.
type protocol struct {
	address string // the default
	serve   func(context.Context, net.Listener, *session.Instance) error
	// client returns the usual client's command, up to the name of the database.
	client func(host string, port int, user string, needsPassword bool) string
}

var protocols = map[string]protocol{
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
