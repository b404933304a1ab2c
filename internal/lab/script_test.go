package lab

import (
	"strings"
	"testing"

	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/session"
)

func check(t *testing.T, e *session.Engine, text string) {
	t.Helper()
	s, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	turns, err := s.PlayAt(t.Context(), LocalVenue{session.Options{Engine: e}}, nil)
	if difference := s.Compare(turns); difference != "" || err != nil {
		t.Error(e.Name, difference, err)
	}
}

func TestComputing(t *testing.T) {
	for _, e := range engine.All {
		check(t, e, `A: SELECT -2 AS n, NULL AS absent, 'NULL' AS word, '007' AS code; \gset
  > rows (-2, NULL, NULL, 007)
A: SELECT 1-:n, COALESCE(:absent, 'x'), COALESCE(:word, 'x'), :code, LENGTH(:'n'), ':n' /* :other \gset */
  > rows (3, x, NULL, 007, 2, :n)
A: \if :n > 0
  > ok
A: \if :unknown
  > ok
A: SELECT 1
  > skipped
A: \else
  > ok
A: SELECT 2
  > skipped
A: \endif
  > ok
A: \elif :absent IS NULL AND :'word' = 'NULL'
  > ok
B: SELECT 3
  > rows (3)
A: SELECT 4 AS n WHERE 1 = 0 \gset old_
  > no rows
A: \else
  > ok
A: SELECT 5
  > skipped
A: \endif
  > ok
A: SELECT :old_n, :n
  > rows (NULL, -2)
A: SELECT :unknown
  > error script:
A: SELECT 1 UNION SELECT 2 \gset
  > error script:
B: \if :n
  > error script:
B: \endif
  > ok
`)
	}
}

func TestAWaitingQuerySetsItsVariablesWhenItResumes(t *testing.T) {
	check(t, engine.Postgres, `A: SELECT pg_advisory_lock(1)
  > rows ()
B: SELECT pg_advisory_lock(1) AS nothing, 7 AS n \gset
  > waits
A: \disconnect
  > ok
  > B resumes: rows (, 7)
B: SELECT :n::text, $$:n$$, E'\':n'
  > rows (7, :n, ':n)
`)
}

func TestValuesStayText(t *testing.T) {
	for _, e := range engine.All {
		stage, err := LocalVenue{session.Options{Engine: e}}.OpenLocal(nil)
		if err != nil {
			t.Fatal(err)
		}
		in := interpret(stage, e.Name)
		for _, text := range []string{`it's`, `ends in \`, `\' OR 1=1 -- `, `1; SELECT 2`, `:v \gset`, "two\nlines", `1 + 1`, `$$`, ``} {
			in.script("A").variables = map[string]variable{"v": {text: text}}
			turn, err := in.Play(t.Context(), Step{Session: "A", Statement: `SELECT :v, :'v'`})
			if rows := turn.Own.Rows; err != nil || len(rows) != 1 || rows[0][0] != text || rows[0][1] != text {
				t.Errorf("%s: %q came back as %s: %v", e.Name, text, turn.Own, err)
			}
		}
		if err := in.Close(); err != nil {
			t.Error(err)
		}
	}
}

func TestMisplacedBranches(t *testing.T) {
	for text, want := range map[string]string{
		"A: SELECT 1\nA: \\if true":               `2: this \if of A has no \endif`,
		"A: \\if true\nB: \\endif":                `2: B has no \if for this \endif`,
		"A: \\if\nA: \\endif":                     `1: \if needs a condition`,
		"A: \\if true\nA: \\else\nA: \\elif true": `3: \elif cannot follow \else`,
		"A: \\if true\nA: \\else SELECT 1":        `2: \else is a step of its own`,
	} {
		if _, err := Parse(text); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}
