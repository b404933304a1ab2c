package fuzz

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/session"
)

// unrepeatable matches what may differ between two runs, or with the way that a statement is sent.
var unrepeatable = regexp.MustCompile(`(?i)rand|uuid|now|time|cur|date\(|epoch|utc|today|age\(|_id|pid|count\(\)|changes|_rows|` +
	`show|explain|prepare|execute|deallocate|load|copy|pg_|_schema|isola|lock|[@?$]`)

// FuzzStatements sends a statement as text, whose literals the token layer lifts, and prepared,
// which leaves them. Both must answer alike and leave the same rows.
func FuzzStatements(f *testing.F) {
	for _, statement := range []string{
		"SELECT id, -1, 'x' FROM t WHERE n > -5 AND s <> 'It''s' OR d = 1.50 ORDER BY 1 DESC LIMIT 2",
		"SELECT s, sum(n + 1), count(DISTINCT d) FROM t WHERE id IN (1, 2, 3e0) GROUP BY 1 HAVING max(f) > .1",
		"SELECT CASE WHEN s LIKE 'a%' THEN 1 ELSE 2.5 END, CAST('12' AS CHAR(1)), substr(s, 2, 1), round(d, 1) FROM t /* 1 */ -- 2",
		"WITH c (x) AS (SELECT 1 UNION ALL SELECT 2) SELECT x, rank() OVER (ORDER BY x) FROM c LEFT JOIN t ON id = x + 1",
		"SELECT (SELECT min(id) FROM t b WHERE b.id > t.id), x'41', 9223372036854775808 FROM t WHERE w BETWEEN '2000-01-01' AND '2030-01-01'",
		"INSERT INTO t (id, s, d) VALUES (4, 'é', -0.5), (5, NULL, '3') RETURNING id * 2",
		"UPDATE t SET n = n % 4 - -1, s = 'a' || 1 WHERE id >= 2 AND NOT (f IS NULL)",
		"DELETE FROM t WHERE s = '7' OR coalesce(n, 0) < 1",
		"CREATE TABLE v (a INT DEFAULT 1 CHECK (a > 0), b CHAR(2) UNIQUE, FOREIGN KEY (a) REFERENCES t (id))",
		"ALTER TABLE t ADD COLUMN z INT NOT NULL DEFAULT 3",
		"CREATE VIEW v AS SELECT id + 1 AS a FROM t",
		"SET TRANSACTION ISOLATION LEVEL SERIALIZABLE",
	} {
		for i := range engine.All {
			f.Add(uint8(i), statement)
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, text string) {
		e := engine.All[int(which)%len(engine.All)]
		lifted, plain := outcome(t, e, text, asText), outcome(t, e, text, asPrepared)
		if lifted != nil && plain != nil && !slices.Equal(lifted, plain) && !unrepeatable.MatchString(text) {
			t.Errorf("%s: %s\nas text:  %v\nprepared: %v", e.Name, text, lifted, plain)
		}
	})
}

// asText first runs a query with other numbers, so that it may meet a plan that was made for those.
func asText(_ *session.Engine, s *session.Session, text string, a *answer) error {
	if strings.HasPrefix(text, "SELECT") {
		_, _, _ = s.Query(strings.NewReplacer("1", "2", "2", "1", "5", "0").Replace(text), false, new(answer))
	}
	_, _, err := s.Query(text, false, a)
	return err
}

func asPrepared(e *session.Engine, s *session.Session, text string, a *answer) error {
	prepare := s.Prepare
	if e == engine.Postgres {
		prepare = func(text string) (*session.Statement, error) { return s.PrepareTyped(text, nil) }
	}
	st, err := prepare(text)
	if err != nil {
		return err
	}
	if st.Params > 0 { // as text, that is an error
		return errors.New("it has placeholders")
	}
	_, err = s.Execute(st, nil, a)
	return err
}

// outcome returns a statement's rows and then the table's, or nil if it takes too long. Which of two
// mistakes is reported depends on the order of the checks, so all errors count as one.
func outcome(t *testing.T, e *session.Engine, text string, send func(*session.Engine, *session.Session, string, *answer) error) []string {
	t.Helper()
	s := connect(t, open(t, e))
	defer s.Close()
	late, a := hurry(t, s), answer{rows: []string{}}
	if send(e, s, text, &a) != nil {
		a.rows = []string{"error"}
	}
	slices.Sort(a.rows)
	_ = run(s, "SELECT * FROM t ORDER BY id", &a) // the table may be gone
	if late() {
		return nil
	}
	return a.rows
}
