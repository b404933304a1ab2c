package session_test

import (
	"fmt"
	"testing"

	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/session"
)

func (c *client) as(user string) *client {
	c.t.Helper()
	s, err := c.instance.Connect(session.Login{User: user, Hosts: []string{"localhost"}, Database: "test", Verify: func([]byte) bool { return true }})
	must(c.t, err)
	c.t.Cleanup(s.Close)
	return &client{Session: s, instance: c.instance, t: c.t}
}

func TestViewsUseTheirDefinersRightsAsTheyNowAre(t *testing.T) {
	admin := connect(t, open(t, session.Options{}))
	admin.run("CREATE TABLE pay (id INT PRIMARY KEY, amount INT)", "INSERT INTO pay VALUES (1, 5)", "CREATE USER ann, bob",
		"GRANT CREATE VIEW ON test.* TO ann", "GRANT SELECT ON pay TO ann")
	ann := admin.as("ann")
	ann.run("CREATE VIEW ids AS SELECT id FROM pay", "CREATE SQL SECURITY INVOKER VIEW own AS SELECT id FROM pay")
	ann.expect("CREATE DEFINER = bob VIEW forged AS SELECT 1", "error 1227")
	admin.run("GRANT SELECT, DELETE ON ids TO bob", "GRANT SELECT ON own TO bob")
	bob := admin.as("bob")
	bob.expect("SELECT id FROM ids", "1")
	bob.expect("SELECT id FROM pay", "error 1142")
	bob.expect("SELECT id FROM own", "error 1356")
	bob.expect("DELETE FROM ids", "error 1356")
	ann.run("CREATE VIEW common AS WITH c AS (SELECT id FROM pay) SELECT id FROM c")
	admin.run("GRANT SELECT ON common TO bob")
	bob.expect("SELECT id FROM common", "1")
	admin.run("REVOKE SELECT ON pay FROM ann")
	bob.expect("SELECT id FROM ids", "error 1356")
}

func TestViewsNestOnlySoDeep(t *testing.T) {
	c := connect(t, open(t, session.Options{}))
	c.run("CREATE VIEW v0 AS SELECT 1 AS a")
	for i := 1; i < 64; i++ {
		c.run(fmt.Sprintf("CREATE VIEW v%d AS SELECT a FROM v%d", i, i-1))
	}
	c.expect("SELECT a FROM v63", "1")
	c.expect("CREATE VIEW v64 AS SELECT a FROM v63", "error 1235")
}

func TestPowerCutKeepsSchemasViewsAndExpressions(t *testing.T) {
	d := newDisk(t)
	d.bootPostgres().run("CREATE SCHEMA a", "CREATE TABLE a.t (id serial, mail text, twice int GENERATED ALWAYS AS (id * 2) STORED)",
		"INSERT INTO a.t (mail) VALUES ('A')", "CREATE UNIQUE INDEX ON a.t (lower(mail)) WHERE mail <> ''",
		"CREATE VIEW v AS SELECT twice FROM a.t", "DROP SCHEMA IF EXISTS b")
	c := d.bootPostgres()
	c.run("INSERT INTO a.t (mail) VALUES (''), ('')")
	c.expect("INSERT INTO a.t (mail) VALUES ('a')", "error 23505")
	c.expect("SELECT twice FROM v ORDER BY 1", "2, 4, 6")
	c.expect("DROP TABLE a.t", "error 2BP01")
}

func TestRoutinesAreSkippedOnlyOnRequest(t *testing.T) {
	for e, test := range map[*session.Engine]struct{ routine, refusal string }{
		engine.MariaDB:  {"CREATE DEFINER=a@b PROCEDURE wipe() BEGIN IF 1 THEN DELETE FROM t; END IF; DELETE FROM t; END", "error 1235"},
		engine.Postgres: {"CREATE FUNCTION public.wipe() RETURNS void AS $$ DELETE FROM t; $$ LANGUAGE sql", "error 0A000"},
	} {
		c := connect(t, open(t, session.Options{Engine: e}))
		c.run("CREATE TABLE t (a int)", "INSERT INTO t VALUES (1)")
		c.expect(test.routine, test.refusal)
		c.run("SET isola_skip_routines = on", "DROP FUNCTION IF EXISTS wipe", test.routine)
		if len(c.Notices()) != 1 {
			t.Fatalf("%s: got the notices %v", e.Name, c.Notices())
		}
		expectParts(t, e.Dialect.Describe(c.Notices()[0].Err).Message, "wipe")
		c.expect("SELECT a FROM t", "1")
	}
}
