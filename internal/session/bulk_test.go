package session_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/session"
)

// The later rows of a long INSERT bypass the grammar, unless one is more than plain literals.
func TestLongInsertAgreesWithTheGrammar(t *testing.T) {
	types := []string{"SMALLINT", "BIGINT", "DECIMAL(8,2)", "DOUBLE PRECISION", "VARCHAR(5)", "TEXT", "DATE", "BOOLEAN", "INT NOT NULL"}
	literals := []string{
		"NULL", "null", "0", "-0", "007", "-7", "- 7", "1.50", "-0.0", "-2.005", "1.", ".5", "1e2", "40000", "2147483648", "-2147483648",
		"999999999999999999", "9223372036854775808", "-9223372036854775808", "0.123456789012345678901", "1 2", "1x", "0x41", "--1\n2",
		"''", "'12'", "' 3 '", "'it''s'", `'a\\b'`, "'too long'", "'2020-02-30'", "'2020-02-03'", "'t'", "'a;),('", "'a'\n'b'", "TRUE", "DEFAULT", "1,1",
	}
	for _, e := range []*session.Engine{engine.MariaDB, engine.Postgres} {
		c, random := connect(t, open(t, session.Options{Engine: e})), rand.New(rand.NewPCG(1, 2))
		for _, columnType := range types {
			c.run("DROP TABLE IF EXISTS t", "CREATE TABLE t (id INT PRIMARY KEY, v "+columnType+")")
			for _, literal := range literals {
				head, tail := "INSERT", ""
				if variant := random.IntN(4); e == engine.MariaDB {
					head, tail = []string{"INSERT", "INSERT IGNORE", "REPLACE", "INSERT"}[variant], []string{3: " ON DUPLICATE KEY UPDATE id = VALUES(id) + 10"}[variant]
				} else {
					tail = []string{1: " ON CONFLICT DO NOTHING", 2: " RETURNING id, v", 3: ", (9, NULL) ORDER BY 1"}[variant]
				}
				last, other := 1+random.IntN(12), literals[random.IntN(6)]
				outcome := func(third string) string {
					defer c.run("DELETE FROM t")
					got := c.try(fmt.Sprintf("%s INTO t (id, v) VALUES (1, '1'), (2, '1'),%s(%s, %s) ,(%d,%s)%s",
						head, strings.Repeat(" ", 5000), third, literal, last, other, tail))
					return fmt.Sprint(got, "; ", len(c.Notices()), "; ", c.try("SELECT * FROM t ORDER BY id"))
				}
				if got, want := outcome("3"), outcome("(3)"); got != want {
					t.Errorf("%s%s of %s into %s\n got %s\nwant %s", head, tail, literal, columnType, got, want)
				}
			}
		}
	}
}
