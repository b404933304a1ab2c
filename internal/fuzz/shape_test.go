package fuzz

import (
	"flag"
	"fmt"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"testing"

	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/session"
)

var (
	size = flag.Int("size", 200, "how often TestShapes repeats each piece")
	huge = flag.Bool("huge", false, "ask functions for huge results")
)

// shapes are statements that grow: a piece between « and » is repeated, with # for its number and
// @ for the next. An engine that lacks a form refuses it, which must be as cheap.
var shapes = map[string]string{
	"parentheses": "SELECT «(»1«)»",
	"unclosed":    "SELECT «(»",
	"sum":         "SELECT n« + n» FROM t",
	"signs":       "SELECT «- »n FROM t",
	"not":         "SELECT «NOT »(n > 0) FROM t",
	"or":          "SELECT * FROM t WHERE id = 0« OR id = #»",
	"and":         "SELECT * FROM t WHERE id > 0« AND id <> -#»",
	"pairs":       "SELECT * FROM t WHERE id = 0« OR (s = '#' AND n = #)»",
	"concat":      "SELECT s« || s» FROM t",
	"casts":       "SELECT n«::int» FROM t",
	"collate":     "SELECT s« COLLATE nocase» FROM t",
	"between":     "SELECT «(»n« BETWEEN 0 AND 1)» FROM t",
	"calls":       "SELECT «nullif(»n«, 1)» FROM t",
	"arguments":   "SELECT coalesce(n«, n + #») FROM t",
	"whens":       "SELECT CASE n« WHEN # THEN #» END FROM t",
	"cases":       "SELECT «CASE WHEN n = # THEN 1 ELSE »0« END» FROM t",
	"list":        "SELECT * FROM t WHERE id IN (0«, #»)",
	"rowlist":     "SELECT * FROM t WHERE (s, n) IN (('', 0)«, ('#', #)»)",
	"columns":     "SELECT 0«, n + # AS c#» FROM t",
	"aggregates":  "SELECT 0«, sum(n + #)» FROM t",
	"windows":     "SELECT 0«, rank() OVER (ORDER BY n + #)» FROM t",
	"groups":      "SELECT count(*) FROM t GROUP BY n«, n + #» ORDER BY 1",
	"orders":      "SELECT n FROM t ORDER BY n«, n + #»",
	"scalars":     "SELECT «(SELECT »1«)»",
	"derived":     "«SELECT * FROM (»SELECT 1 AS x«) a»",
	"exists":      "«SELECT id FROM t WHERE id = 1 AND id IN (»SELECT 1«)»",
	"joins":       "SELECT 1 FROM t« JOIN t a# ON a#.id = t.id»",
	"commas":      "SELECT 1 FROM t«, t a#» WHERE 1 = 0",
	"unions":      "SELECT 0« UNION SELECT #»",
	"unionall":    "SELECT 0« UNION ALL SELECT #»",
	"excepts":     "SELECT 0« EXCEPT SELECT # UNION SELECT #»",
	"withchain":   "WITH c0 AS (SELECT 1 AS x)«, c@ AS (SELECT x FROM c#)» SELECT * FROM c$",
	"withdoubled": "WITH c0 AS (SELECT 1 AS x)«, c@ AS (SELECT a.x FROM c# a, c# b)» SELECT * FROM c$",
	"withnested":  "«WITH c AS (»SELECT 1 AS x«) SELECT x FROM c»",
	"comments":    "SELECT «/* »1« */»",
	"values":      "INSERT INTO t (id, n) VALUES (-1, 0)«, (10 + #, #)»",
	"assignments": "UPDATE t SET n = 0«, n = #»",
	"script":      "«UPDATE t SET n = # WHERE id = 1; »SELECT 1",
	"savepoints":  "BEGIN; «SAVEPOINT p#; »COMMIT",
	"wide":        "CREATE TABLE w (id INT«, c# INT»); INSERT INTO w VALUES (0«, #»); SELECT * FROM w",
	"tables":      "«CREATE TABLE x# (id INT PRIMARY KEY); »SELECT 1",
	"checks":      "CREATE TABLE x (n INT«, CHECK (n <> #)»)",
	"views":       "CREATE VIEW v0 AS SELECT 1 AS x; «CREATE VIEW v@ AS SELECT x FROM v#; »SELECT * FROM v$",
	"array":       "SELECT 1 = ANY (ARRAY[0«, #»]), '{0«,#»}'::int[] @> '{0«,#»}'",
	"arrays":      "SELECT «ARRAY[»1«]»",
	"braces":      "SELECT '«{»1«}»'::int[]",
	"json":        "SELECT json_valid('«[»1«]»'), json_extract('{«\"k#\": 1, »\"a\": 1}', '$«.a»')",
	"jsonb":       "SELECT '{«\"k#\": 1, »\"a\": 1}'::jsonb || '{«\"k#\": 1, »\"a\": 1}', '«[»1«]»'::jsonb",
	"jsonpath":    "SELECT json_set('{}', '$«.a»', 1)",
	"like":        "SELECT '«a»' LIKE '«%a»b'",
	"glob":        "SELECT '«a»' GLOB '«*a»b'",
	"regexp":      "SELECT 'a' REGEXP '«(»a«)*»'",
	"tilde":       "SELECT 'a' ~ '«(»a«)*»'",
	"digits":      "SELECT 1«0» * 1.«3», '«9»' + 0",
}

func expand(shape string, n int) string {
	var text strings.Builder
	for shape = strings.ReplaceAll(strings.ReplaceAll(shape, "c$", "c"+strconv.Itoa(n)), "v$", "v"+strconv.Itoa(n)); shape != ""; {
		fixed, rest, _ := strings.Cut(shape, "«")
		piece, rest, _ := strings.Cut(rest, "»")
		text.WriteString(fixed)
		for i := range n {
			text.WriteString(strings.ReplaceAll(strings.ReplaceAll(piece, "#", strconv.Itoa(i)), "@", strconv.Itoa(i+1)))
		}
		shape = rest
	}
	return text.String()
}

// allocated returns the bytes that a text takes to be answered or refused.
func allocated(t *testing.T, e *session.Engine, text string) (bytes uint64, err error) {
	t.Helper()
	s := connect(t, open(t, e))
	defer s.Close()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err = run(s, text, new(answer))
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc, err
}

// TestShapes holds memory to the size of the statement, and the stack to a quarter of Go's limit.
func TestShapes(t *testing.T) {
	defer debug.SetMaxStack(debug.SetMaxStack(256 << 20))
	for name, shape := range shapes {
		for _, e := range engine.All {
			t.Run(name+"/"+e.Name, func(t *testing.T) {
				text := expand(shape, *size)
				bytes, err := allocated(t, e, text)
				if t.Logf("%d KiB, %.100s", bytes>>10, fmt.Sprint(err)); bytes > 8<<20+2000*uint64(len(text)) {
					t.Errorf("%d KiB for a text of %d KiB", bytes>>10, len(text)>>10)
				}
			})
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		shape string
		n     int
		want  [3]string // from each engine; empty where it lacks the form
	}{
		{shapes["parentheses"], 100_000, [3]string{"500 parentheses", "stack depth", "Recursion limit"}},
		{shapes["sum"], 5000, [3]string{"2000", "stack depth", "too large"}},
		{shapes["windows"], 101, [3]string{"100 different", "100 different", "100 different"}},
		{shapes["orders"], 2000, [3]string{"2000 keys", "2000 keys", "2000 keys"}},
		{shapes["savepoints"], 100_001, [3]string{"100000 savepoints", "100000 savepoints", "100000 savepoints"}},
		{"BEGIN; «DECLARE c# CURSOR FOR SELECT 1; »", 16383, [3]string{1: "16382 open cursors"}},
		{"«PREPARE p# AS SELECT 1; »", 16383, [3]string{1: "16382 prepared"}},
		{"«PREPARE p# FROM 'DO 1'; »", 16383, [3]string{"16382"}},
	} {
		for i, e := range engine.All {
			if c.want[i] == "" {
				continue
			}
			if _, err := allocated(t, e, expand(c.shape, c.n)); err == nil || !strings.Contains(e.Dialect.Describe(err).Message, c.want[i]) {
				t.Errorf("%s: %s: %v", e.Name, c.shape, err)
			}
		}
	}
}

// TestSmallCallsMakeNoHugeResults asks for terabytes, in every way that a few arguments can.
func TestSmallCallsMakeNoHugeResults(t *testing.T) {
	if !*huge {
		t.Skip("results that are rightly large take gigabytes; pass -huge")
	}
	const calls = `repeat(@,#) lpad('a',#,'b') rpad('a',#,@) lpad('a',#) space(#) format(1.5,#) format('%#s','a') format('%*s',#,'a')
		printf('%#d',1) printf('%.#f',1) printf('%.*c',#,'a') printf('%*s',#,'a') zeroblob(#) randomblob(#) random_bytes(#) gen_random_bytes(#)
		round(1.5,#) round(1.5,-#) trunc(1.5,#) truncate(1.5,-#) power(9.0,#) exp(#.0) 1<<# 1e# CAST('1e#'AS/**/DECIMAL) CAST('[1e#]'AS/**/jsonb)
		CAST('a'AS/**/CHAR(#)) CAST('a'AS/**/BINARY(#)) array_fill(1,ARRAY[#]) substr('a',-#,#) insert('a',1,#,'b') export_set(1,@,@,@,#)
		replace(repeat('a',1000000),'a',repeat('b',1000000)) regexp_replace(repeat('a',1000000),'a',repeat('b',1000000),'g')
		regexp_replace(repeat('a',1000000),'a',repeat('b',1000000)) replace(hex(zeroblob(500000)),'0',hex(zeroblob(500000)))
		array_to_string(string_to_array(repeat('a',1000000),NULL),repeat('b',1000000)) format(repeat('%1$s',1000000),repeat('b',1000000))`
	for call := range strings.FieldsSeq(calls) {
		for _, e := range engine.All {
			t.Run(call+"/"+e.Name, func(t *testing.T) {
				for _, n := range []string{"2147483647", "9223372036854775807"} {
					text := strings.NewReplacer("#", n, "@", "'"+strings.Repeat("s", 1000)+"'").Replace(call)
					if bytes, err := allocated(t, e, "SELECT "+text); bytes > 4<<30 { // growing a string to its limit takes several times that
						t.Errorf("with %s: %d MiB, %v", n, bytes>>20, err)
					}
				}
			})
		}
	}
}
