package syntax

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/isola/isola/internal/dialect/postgres/failure"
	"github.com/isola/isola/internal/sql/ast"
)

func read(text string) (*Parser, ast.Statement, error) {
	p := NewParser(nil)
	if _, err := p.Scan(text, true, true); err != nil {
		return p, nil, err
	}
	tree, err := p.Parse()
	return p, tree, err
}

func TestTextsAreCutIntoStatements(t *testing.T) {
	for text, want := range map[string][]string{
		"; SELECT 1;; SELECT 2; -- end":       {"SELECT 1", "SELECT 2"},
		`SELECT ';''', "a;""b"; SELECT '\';`:  {`SELECT ';''', "a;""b"`, `SELECT '\'`},
		"SELECT e'\\';'\n'\\';'; END":         {"SELECT e'\\';'\n'\\';'", "END"},
		"SELECT $a$;$$;$a$, b$c$; END":        {"SELECT $a$;$$;$a$, b$c$", "END"},
		"SELECT /* ; /* ; */ ; */ 1 --;\n+ 2": {"SELECT /* ; /* ; */ ; */ 1 --;\n+ 2"},
		"ALTER USER u PASSWORD 'secret'":      {"ALTER USER u PASSWORD …"},
		" ; /* nothing */":                    {""},
	} {
		var got []string
		for p, rest := NewParser(nil), text; rest != ""; rest = p.scanned.Rest {
			if _, err := p.Scan(rest, true, true); err != nil {
				t.Fatalf("%s: %v", text, err)
			}
			got = append(got, p.scanned.Shown)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q", text, got)
		}
	}
}

func TestStatementsShareAKeyOnlyIfTheyShareAPlan(t *testing.T) {
	for _, tc := range []struct {
		format, a, b string
		same         bool
	}{
		{"UPDATE t SET a = a + %s", "1", "2147483647", true},
		{"UPDATE t SET a = a + %s", "-1", "-2", true},
		{"SELECT a -%s LIMIT 3", "1.5", "2.5", true},
		{"UPDATE t SET a = %s", "''", "'it''s'", true},
		{"INSERT INTO t VALUES (%s)", "'1'", "1", false},
		{"SELECT a LIKE %s", "'a%'", "'%a'", false},
		{"SELECT a = %s\n'c'", "'a'", "'b'", false},
		{"SELECT a = U&%s", "'a'", "'b'", false},
		{"SELECT %s", "1", "3000000000", false},
		{"SELECT %s", "1", "1.", false},
		{"SELECT -%s", "2147483648", "2147483649", false},
		{"SELECT - -%s", "1", "2", false},
		{"SELECT a, b FROM t ORDER BY %s", "1", "2", false},
		{"SELECT a + %s FROM t GROUP BY a + 1", "1", "2", false},
		{"SELECT a::varchar(%s)", "1", "2", false},
	} {
		var keys []string
		for _, number := range []string{tc.a, tc.b} {
			p, _, err := read(fmt.Sprintf(tc.format, number))
			if err != nil {
				t.Fatal(err)
			}
			keys = append(keys, string(p.scanned.Key))
		}
		if same := keys[0] == keys[1] && keys[0] != ""; same != tc.same {
			t.Errorf("%v: keys %q", tc, keys)
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"SELECT 'é'; SELEC 2":                `42601 at 13: syntax error at or near "SELEC"`,
		"SELECT 1 /* open":                   "42601 at 10: unterminated /* comment",
		"SELECT '\xff'":                      "22021",
		"SELECT $1":                          "42P02",
		"SELECT 1 ORDER BY 'a'":              "non-integer constant in ORDER BY",
		"SELECT DISTINCT a FROM t FOR SHARE": "FOR SHARE is not allowed with DISTINCT",
		"SELECT a FROM t ORDER BY a FETCH FIRST ROW WITH TIES":      "WITH TIES is not supported",
		"SELECT sum(a) OVER (ROWS 1 PRECEDING EXCLUDE TIES) FROM t": "EXCLUDE",
		"SELECT * FROM t TABLESAMPLE system (1)":                    "TABLE SAMPLE",
		"CREATE UNIQUE INDEX ON t (a) NULLS NOT DISTINCT":           "NULLS NOT DISTINCT",
		"CREATE TABLE t (a int UNIQUE DEFERRABLE)":                  "deferrable unique",
		"CREATE TABLE t (a int, b int DEFAULT a)":                   "column reference in DEFAULT",
		"CREATE TEMP VIEW v AS SELECT 1":                            "a temporary view",
		"ALTER TABLE t ENABLE ROW LEVEL SECURITY":                   "ALTER TABLE ENABLE ROW SECURITY",
		"COPY t FROM 'file'":                                        "COPY with a file",
		"SELECT " + strings.Repeat("(", 1e6):                        "54001",
		"SELECT " + strings.Repeat("NOT ", 1e6):                     "54001",
		"SELECT " + strings.Repeat("- ", 9e4) + "a":                 "54001",
		"SELECT a" + strings.Repeat("+ a", 1e4):                     "54001",
		"SELECT " + strings.Repeat("CASE a, ", 1000):                "54001",
	} {
		_, _, err := read(text)
		r := failure.Describe(err)
		if got := fmt.Sprintf("%s at %d: %s", r.State, r.Position, r.Message); !strings.Contains(got, want) {
			t.Errorf("%.60s: got %.200s", text, got)
		}
	}
}

func TestColumnsAreNamed(t *testing.T) {
	_, tree, err := read(`SELECT t.a, 1, 1::int, a::text, count(*), CASE WHEN a THEN 1 END, (SELECT b), current_date, true, 1 "X"`)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, item := range tree.(*ast.Query).Select.Items {
		got = append(got, item.Name)
	}
	if want := "a ?column? int4 a count case b current_date ?column? X"; strings.Join(got, " ") != want {
		t.Errorf("got %q", got)
	}
}

func TestRenamingLeavesStringsAndFunctionsAlone(t *testing.T) {
	if got, want := RenameColumn(`lower(lower) <> 'lower'`, "lower", "Order"), `lower("Order") <> 'lower'`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
