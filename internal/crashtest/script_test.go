package crashtest

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/session"
)

// A script is one client's work, on objects that no other touches. Each step is all or nothing,
// and the probes show which steps have been done.
type script struct {
	steps  [][]string
	probes []string
	// states[n] is what the probes show after n steps on a database in memory.
	states []string
}

func (s *script) add(statements ...string) { s.steps = append(s.steps, statements) }

func (s *script) addEach(statements ...string) {
	for _, statement := range statements {
		s.add(statement)
	}
}

// pick returns an engine's own of three texts.
func pick(e *session.Engine, mariadb, postgres, sqlite string) string {
	return map[*session.Engine]string{engine.MariaDB: mariadb, engine.Postgres: postgres, engine.SQLite: sqlite}[e]
}

func begin(e *session.Engine) string { return pick(e, "BEGIN", "BEGIN", "BEGIN IMMEDIATE") }

func scripts(e *session.Engine, r *rand.Rand) []*script {
	all := []*script{orders(e, r, "a"), orders(e, r, "b"), schemaChanges(e)}
	switch e {
	case engine.MariaDB:
		all = append(all, branches(r), accounts("'ann'", "SHOW GRANTS FOR ann", "IDENTIFIED BY"))
	case engine.Postgres:
		all = append(all, accounts("ann", "SELECT rolname FROM pg_roles WHERE rolname = 'ann'", "PASSWORD"))
	}
	return all
}

// orders changes two tables together. Some of its commits are too large for a memtable.
func orders(e *session.Engine, r *rand.Rand, name string) *script {
	s := &script{}
	q := func(format string, args ...any) string {
		return strings.ReplaceAll(fmt.Sprintf(format, args...), "@", name)
	}
	s.probes = []string{q("SELECT id, code, LENGTH(note) FROM order_@ ORDER BY id"), q("SELECT id, n FROM line_@ ORDER BY id, n")}
	s.addEach(q("CREATE TABLE order_@ (id INT PRIMARY KEY, code INT NOT NULL UNIQUE, note %s)", pick(e, "LONGTEXT", "TEXT", "TEXT")),
		q("CREATE TABLE line_@ (id INT, n INT, FOREIGN KEY (id) REFERENCES order_@ (id))"), q("CREATE INDEX by_n_@ ON line_@ (n)"))
	for id := 1; id <= 40; id++ {
		size, end := r.IntN(5000), "COMMIT"
		if id%4 == 0 {
			size = 140 << 10
		} else if r.IntN(8) == 0 {
			end = "ROLLBACK"
		}
		gone := id - 1 - r.IntN(3)
		s.add(begin(e), q("INSERT INTO order_@ VALUES (%d, %d, '%s')", id, -id, strings.Repeat("x", size)),
			q("INSERT INTO line_@ VALUES (%d, %d), (%[1]d, 0)", id, r.IntN(99)),
			q("UPDATE order_@ SET code = %d, note = '' WHERE id = %d", id, id-1),
			q("DELETE FROM line_@ WHERE id = %d", gone), q("DELETE FROM order_@ WHERE id = %d", gone), end)
	}
	return s
}

// schemaChanges has a table large enough for its indexes to be ingested as files.
func schemaChanges(e *session.Engine) *script {
	s := &script{probes: []string{
		"SELECT * FROM wide WHERE id = 7", "SELECT id FROM wide WHERE id IN (1, 120)", "SELECT * FROM narrow WHERE id = 7",
		pick(e, "SELECT id FROM wide FORCE INDEX (by_note) WHERE id = 0", "SELECT 'by_note'::regclass IS NULL", "SELECT name FROM sqlite_master WHERE name = 'by_note'"),
	}}
	var rows []string
	for id := 1; id <= 120; id++ {
		rows = append(rows, fmt.Sprintf("(%d, '0%[1]d', '%s')", id, strings.Repeat("no", 340)))
	}
	s.addEach("CREATE TABLE wide (id INT PRIMARY KEY, n VARCHAR(9), note VARCHAR(700))",
		"INSERT INTO wide VALUES "+strings.Join(rows, ", "), "CREATE INDEX by_note ON wide (note)")
	if e == engine.SQLite {
		s.add(begin(e), "CREATE TABLE copy (id INT PRIMARY KEY, n INT, note TEXT)", "INSERT INTO copy SELECT * FROM wide",
			"DROP TABLE wide", "ALTER TABLE copy RENAME TO wide", "COMMIT")
	} else {
		s.add(pick(e, "ALTER TABLE wide MODIFY n INT", "ALTER TABLE wide ALTER n TYPE INT USING n::int", ""))
	}
	s.addEach("CREATE TABLE narrow AS SELECT id, n FROM wide", "DROP TABLE narrow")
	s.addEach("DROP TABLE wide", "CREATE TABLE wide (id INT PRIMARY KEY, n INT)", "INSERT INTO wide VALUES (1, 1), (7, 2)",
		"ALTER TABLE wide ADD COLUMN note INT DEFAULT 5", "CREATE UNIQUE INDEX by_note ON wide (note, n)",
		pick(e, "DROP INDEX by_note ON wide", "DROP INDEX by_note", "DROP INDEX by_note"), "ALTER TABLE wide DROP COLUMN n",
		"ALTER TABLE wide RENAME TO narrow", pick(e, "TRUNCATE narrow", "TRUNCATE narrow", "DELETE FROM narrow"), "DROP TABLE narrow")
	return s
}

// branches' last probe is refused for as long as a prepared transaction holds its lock.
func branches(r *rand.Rand) *script {
	s := &script{probes: []string{"XA RECOVER", "SELECT * FROM payment", "SELECT id FROM payment WHERE id = 0 FOR UPDATE NOWAIT"}}
	s.addEach("CREATE TABLE payment (id INT PRIMARY KEY, n INT, KEY (n))", "INSERT INTO payment VALUES (0, 0)")
	for id := 1; id <= 12; id++ {
		xid := fmt.Sprintf(" 'pay%d'", id)
		s.add("XA START"+xid, "UPDATE payment SET n = n + 1 WHERE id = 0", fmt.Sprintf("INSERT INTO payment VALUES (%d, 0)", id), "XA END"+xid, "XA PREPARE"+xid)
		s.add([]string{"XA COMMIT", "XA COMMIT", "XA ROLLBACK"}[r.IntN(3)] + xid)
	}
	return s
}

func accounts(user, probe, password string) *script {
	s := &script{probes: []string{probe}}
	for range 3 {
		s.addEach("CREATE USER "+user+" "+password+" 'secret'", "DROP USER "+user)
	}
	return s
}
