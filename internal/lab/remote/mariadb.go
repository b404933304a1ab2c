package remote

import (
	"context"
	"database/sql"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-sql-driver/mysql"

	"github.com/isola/isola/internal/lab"
)

type mariadbScratch struct {
	config *mysql.Config
	level  string

	// mu guards the rest, which the sessions' goroutines use too.
	mu    sync.Mutex
	admin *sqlConn
	// prepared lists the XIDs that the scenario has prepared, as it wrote them. globals holds the
	// first values of the server's variables that it has changed.
	prepared []string
	globals  map[string]string
}

type mariadbConn struct {
	*sqlConn
	scratch *mariadbScratch
	id      string
}

func dialMariaDB(ctx context.Context, config *mysql.Config) (*sqlConn, error) {
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	return newSQLConn(ctx, sql.OpenDB(connector))
}

func newMariaDB(ctx context.Context, u *url.URL, name, level string) (scratch, error) {
	config, err := mysql.ParseDSN("/?" + u.RawQuery)
	if err != nil {
		return nil, err
	}
	config.Net, config.Addr, config.User, config.Logger = "tcp", u.Host, u.User.Username(), &mysql.NopLogger{}
	if config.Passwd, _ = u.User.Password(); u.Port() == "" {
		config.Addr = net.JoinHostPort(u.Hostname(), "3306")
	}
	s := &mariadbScratch{config: config, level: level, globals: map[string]string{}}
	if s.admin, err = dialMariaDB(ctx, config); err != nil {
		return nil, err
	}
	if err := s.admin.exec(ctx, "CREATE DATABASE "+name); err != nil {
		s.admin.close(ctx)
		return nil, err
	}
	config.DBName = name
	return s, nil
}

func (s *mariadbScratch) ask(ctx context.Context, query string) ([][]string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	// Cancelling a query would close the connection, which must last to drop the database.
	rows, err := s.admin.query(context.WithoutCancel(ctx), query)
	return rows, err
}

// connect takes a user and a password.
func (s *mariadbScratch) connect(ctx context.Context, args []string) (conn, error) {
	config := s.config.Clone()
	if len(args) > 0 {
		config.User, config.Passwd = args[0], strings.Join(args[1:], "")
	}
	c, err := dialMariaDB(ctx, config)
	if err != nil {
		return nil, err
	}
	id, err := c.query(ctx, "SELECT CONNECTION_ID()")
	if err == nil && s.level != "" {
		err = c.exec(ctx, "SET SESSION "+s.level)
	}
	if err != nil {
		c.close(ctx)
		return nil, err
	}
	return &mariadbConn{c, s, id[0][0]}, nil
}

var (
	setsGlobal = regexp.MustCompile(`(?is)^SET\b.*\bGLOBAL\b`)
	prepares   = regexp.MustCompile(`(?is)^XA\s+PREPARE\s+(.*)`)
)

// run also notes what the statement leaves outside the scratch database.
func (c *mariadbConn) run(ctx context.Context, o *lab.Outcome) error {
	s := c.scratch
	var before [][]string
	if setsGlobal.MatchString(o.Statement) {
		before, _ = s.ask(ctx, "SHOW GLOBAL VARIABLES")
	}
	lost := c.sqlConn.run(ctx, o)
	var after [][]string
	if before != nil {
		after, _ = s.ask(ctx, "SHOW GLOBAL VARIABLES")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := range min(len(before), len(after)) {
		if _, known := s.globals[before[i][0]]; !known && !slices.Equal(before[i], after[i]) {
			s.globals[before[i][0]] = before[i][1]
		}
	}
	if m := prepares.FindStringSubmatch(o.Statement); m != nil && o.Err == nil {
		s.prepared = append(s.prepared, m[1])
	}
	return lost
}

func (c *mariadbConn) close(ctx context.Context) {
	c.sqlConn.close(ctx)
	// A session that is waiting for a row does not notice that its client has gone.
	for killed := false; ctx.Err() == nil; killed = true {
		rows, _ := c.scratch.ask(ctx, "SELECT command FROM information_schema.processlist WHERE id = "+c.id)
		if len(rows) == 0 {
			return
		}
		if !killed && rows[0][0] == "Query" {
			_, _ = c.scratch.ask(ctx, "KILL "+c.id)
		}
		time.Sleep(pollInterval)
	}
}

// rowWait finds, in InnoDB's status, the sessions that wait for a row. information_schema has the
// same, but from a cache that polling never lets expire.
var rowWait = regexp.MustCompile(`\nLOCK WAIT .*\n(?:MariaDB|MySQL) thread id (\d+),`)

func (s *mariadbScratch) blocked(ctx context.Context, sessions []conn) (bool, error) {
	waiting, err := s.ask(ctx, "SELECT id FROM information_schema.processlist WHERE state LIKE 'Waiting for %lock' OR state = 'User lock'")
	if err != nil {
		return false, err
	}
	ids := slices.Concat(waiting...)
	status, err := s.ask(ctx, "SHOW ENGINE INNODB STATUS")
	if err != nil {
		return false, err
	}
	_, current, _ := strings.Cut(strings.Join(slices.Concat(status...), ""), "LIST OF TRANSACTIONS FOR EACH SESSION")
	for _, m := range rowWait.FindAllStringSubmatch(current, -1) {
		ids = append(ids, m[1])
	}
	return !slices.ContainsFunc(sessions, func(c conn) bool { return !slices.Contains(ids, c.(*mariadbConn).id) }), nil
}

func (*mariadbScratch) quietTime() time.Duration { return serverQuiet }

func (s *mariadbScratch) drop(ctx context.Context) error {
	defer s.admin.close(ctx)
	for _, xid := range s.prepared {
		_ = s.admin.exec(ctx, "XA ROLLBACK "+xid) // most have been finished already
	}
	for name, was := range s.globals {
		var setting any = was
		if number, err := strconv.ParseInt(was, 10, 64); err == nil {
			setting = number
		}
		_ = s.admin.exec(ctx, "SET GLOBAL `"+name+"` = ?", setting) // some only follow from others
	}
	return s.admin.exec(ctx, "DROP DATABASE IF EXISTS "+s.config.DBName)
}
