package isola_test

import (
	"database/sql"
	"errors"
	"fmt"
	"math"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/isola/isola"
)

type label string

func TestValuesComeBackAsTheUsualDriversGiveThem(t *testing.T) {
	day, moment := time.Date(2024, 2, 29, 0, 0, 0, 0, time.UTC), time.Date(2024, 2, 29, 23, 4, 5, 123456000, time.UTC)
	abroad := moment.In(time.FixedZone("", 3600))
	for _, c := range []struct {
		engine, column, name string
		arg, want            any
	}{
		{"mariadb", "INT", "INT", new(int8(-7)), int64(-7)},
		{"mariadb", "BIGINT UNSIGNED", "UNSIGNED BIGINT", uint(math.MaxUint64), uint64(math.MaxUint64)},
		{"mariadb", "BOOL", "TINYINT", true, int64(1)},
		{"mariadb", "FLOAT", "FLOAT", float32(0.1), 0.1},
		{"mariadb", "DECIMAL(30,2)", "DECIMAL", "12345678901234567890.1", "12345678901234567890.10"},
		{"mariadb", "VARCHAR(9)", "VARCHAR", label("né'"), "né'"},
		{"mariadb", "TEXT", "TEXT", sql.NullString{Valid: true}, ""},
		{"mariadb", "BLOB", "BLOB", []byte{0, 255}, []byte{0, 255}},
		{"mariadb", "BLOB", "BLOB", []byte{}, []byte{}},
		{"mariadb", "DATE", "DATE", day, day},
		{"mariadb", "DATETIME(6)", "DATETIME", abroad, moment},
		{"mariadb", "TIMESTAMP(6) NULL", "TIMESTAMP", abroad, moment},
		{"mariadb", "TIME", "TIME", "-30:00:01", "-30:00:01"},
		{"mariadb", "ENUM('b','a')", "ENUM", "a", "a"},
		{"mariadb", "SET('b','a')", "SET", "a,b", "b,a"},
		{"mariadb", "BIT(9)", "BIT", 257, []byte{1, 1}},
		{"mariadb", "YEAR", "YEAR", 24, int64(2024)},
		{"mariadb", "JSON", "TEXT", `{"b":  1}`, `{"b":  1}`},
		{"mariadb", "UUID", "CHAR", "A0EEBC999C0B4EF8BB6D6BB9BD380A11", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"},
		{"postgres", "int[]", "_INT4", "{1, NULL}", "{1,NULL}"},
		{"postgres", "text[]", "_TEXT", []string{"a b", "NULL"}, `{"a b","NULL"}`},
		{"postgres", "json", "JSON", `{"b":  1}`, []byte(`{"b":  1}`)},
		{"postgres", "jsonb", "JSONB", []byte(`{"b":1,"a":2}`), []byte(`{"a": 2, "b": 1}`)},
		{"postgres", "int", "INT4", "7", int64(7)},
		{"postgres", "bigint", "INT8", uint32(7), int64(7)},
		{"postgres", "boolean", "BOOL", true, true},
		{"postgres", "real", "FLOAT4", 0.1, 0.1},
		{"postgres", "float8", "FLOAT8", 3, 3.0},
		{"postgres", "numeric(8,2)", "NUMERIC", 1.5, "1.50"},
		{"postgres", "char(3)", "BPCHAR", "a", "a  "},
		{"postgres", "text", "TEXT", []byte("bytes"), "bytes"},
		{"postgres", "bytea", "BYTEA", []byte(`\x00`), []byte(`\x00`)},
		{"postgres", "date", "DATE", moment, day},
		{"postgres", "timestamp", "TIMESTAMP", abroad, moment.Add(time.Hour)},
		{"postgres", "timestamptz", "TIMESTAMPTZ", abroad, moment},
		{"postgres", "uuid", "UUID", "A0EEBC999C0B4EF8BB6D6BB9BD380A11", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"},
	} {
		t.Run(c.engine+"/"+c.column, func(t *testing.T) {
			zone := map[string]string{"mariadb": "time_zone=%2B00:00", "postgres": "timezone=UTC"}[c.engine]
			db := open(t, "mem:?engine="+c.engine+"&"+zone, "CREATE TABLE t (id INT PRIMARY KEY, v "+c.column+")")
			exec(t, db, spelled(c.engine, "INSERT INTO t VALUES (1, ?), (2, ?), (3, ?)"), c.arg, []byte(nil), (*sql.NullInt64)(nil))
			rows, err := db.QueryContext(t.Context(), "SELECT id, v FROM t ORDER BY id")
			must(t, err)
			types, err := rows.ColumnTypes()
			must(t, err)
			if nullable, _ := types[0].Nullable(); nullable || types[1].DatabaseTypeName() != c.name {
				t.Errorf("the columns are %+v and %+v", types[0], types[1])
			}
			for _, want := range []any{c.want, nil, nil} {
				var got any
				rows.Next()
				must(t, rows.Scan(new(int), &got))
				must(t, rows.Scan(reflect.New(types[0].ScanType()).Interface(), reflect.New(types[1].ScanType()).Interface()))
				if instant, ok := got.(time.Time); ok {
					got = instant.UTC()
				}
				if !reflect.DeepEqual(got, want) {
					t.Errorf("got %#v, want %#v", got, want)
				}
			}
			must(t, errors.Join(rows.Err(), rows.Close()))
		})
	}
}

func TestEnumsShowTheirLabels(t *testing.T) {
	db := open(t, ":memory:?engine=postgres", "CREATE TYPE mood AS ENUM ('sad', 'ok')",
		"CREATE TABLE t (m mood, b boolean, UNIQUE (m, b), CHECK (b))", "CREATE TABLE u (m mood, b boolean, FOREIGN KEY (m, b) REFERENCES t (m, b))")
	exec(t, db, "INSERT INTO t VALUES ($1, true)", label("ok"))
	expect(t, db, "ok", "SELECT m FROM t WHERE m > $1", "sad")
	expect(t, db, "{ok}", "SELECT array_agg(m) FROM t WHERE m = ANY($1)", []string{"sad", "ok"})
	for statement, want := range map[string]string{
		"INSERT INTO t VALUES ('ok', true)":  "Key (m, b)=(ok, t) already exists.",
		"INSERT INTO t VALUES ('ok', false)": "Failing row contains (ok, f).",
		"INSERT INTO u VALUES ('sad', true)": `Key (m, b)=(sad, t) is not present in table "t".`,
	} {
		_, err := db.ExecContext(t.Context(), statement)
		if e, ok := errors.AsType[*isola.Error](err); !ok || e.Detail != want {
			t.Errorf("%s: got %#v, want %q", statement, err, want)
		}
	}
}

func TestArguments(t *testing.T) {
	maria, postgres := open(t, "mem:"), open(t, "mem:?engine=postgres", createStock)
	expect(t, postgres, "5", "SELECT stock FROM item WHERE id = ANY($1)", []int{2, 3})
	expect(t, postgres, "01:30:00", "SELECT $1::interval", 90*time.Minute)
	for _, c := range []struct {
		db          *sql.DB
		query, says string
		args        []any
	}{
		{maria, "SELECT ?", "takes 1 arguments, not 2", []any{1, 2}},
		{maria, "SELECT ?", "not named n", []any{sql.Named("n", 1)}},
		{maria, "SELECT ?", "unsupported type", []any{struct{}{}}},
		{maria, "SELECT ?", "slice", []any{[]int{1}}},
		{maria, "SELECT ?", "not finite", []any{math.NaN()}},
		{postgres, "SELECT $1::int", "22003", []any{1 << 40}},
		{postgres, "SELECT $1::int", "22P02", []any{1.5}},
		{postgres, "SELECT $1::text", "22021", []any{"\xff"}},
	} {
		expectError(t, c.db.QueryRowContext(t.Context(), c.query, c.args...).Scan(new(any)), c.says)
	}
}

func TestResultsAndErrors(t *testing.T) {
	db := open(t, "mem:", "CREATE TABLE t (id INT PRIMARY KEY AUTO_INCREMENT, n INT); INSERT INTO t (n) VALUES (0);")
	r := exec(t, db, "INSERT INTO t (n) VALUES (?), (?)", 1, 2)
	id, _ := r.LastInsertId()
	if n, _ := r.RowsAffected(); id != 2 || n != 2 {
		t.Errorf("%d rows from key %d", n, id)
	}
	for engine, want := range map[string]string{"mariadb": "1062 23000 Duplicate entry '1' for key 'PRIMARY' ",
		"postgres": `0 23505 duplicate key value violates unique constraint "item_pkey" item_pkey`} {
		_, err := open(t, "mem:?engine="+engine, createStock).ExecContext(t.Context(), "INSERT INTO item VALUES (1, 1)")
		e, ok := errors.AsType[*isola.Error](err)
		if !ok || fmt.Sprintf("%d %s %s %s", e.Code(), e.SQLState(), e.Message, e.Constraint) != want || isola.IsRetryable(err) {
			t.Errorf("%s: %#v", engine, err)
		}
	}
}

func TestCachedStatementsFollowTheSchema(t *testing.T) {
	for _, engine := range engines() {
		t.Run(engine, func(t *testing.T) {
			db := open(t, "mem:?engine="+engine, "CREATE TABLE t (a INTEGER); INSERT INTO t VALUES (1)")
			query := spelled(engine, "SELECT * FROM t WHERE a = ?")
			prepared, err := db.PrepareContext(t.Context(), query)
			must(t, err)
			expect(t, db, "1", query, 1)
			exec(t, db, "DROP TABLE t; CREATE TABLE t (a TEXT); INSERT INTO t VALUES ('x')")
			expect(t, db, "x", query, "x")
			must(t, prepared.QueryRowContext(t.Context(), "x").Scan(new(string)))
			for i := range 1000 { // more than the cache holds
				expect(t, db, fmt.Sprint(i), spelled(engine, fmt.Sprintf("SELECT %d FROM t WHERE a = ?", i)), "x")
			}
		})
	}
}

// fillNumbers gives the table n the keys below 2^doublings.
func fillNumbers(tb testing.TB, db *sql.DB, doublings int) {
	tb.Helper()
	exec(tb, db, "CREATE TABLE n (id INTEGER PRIMARY KEY, k INTEGER, pad VARCHAR(100)); INSERT INTO n VALUES (0, 1000, '"+strings.Repeat("x", 100)+"')")
	for i := range doublings {
		exec(tb, db, fmt.Sprintf("INSERT INTO n SELECT id + %d, k, pad FROM n", 1<<i))
	}
}

func TestALargeResultIsNotHeldInMemory(t *testing.T) {
	db := open(t, "mem:")
	fillNumbers(t, db, 9)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	expect(t, db, "0", "SELECT a.id FROM n a, n b") // 8 MB of values
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 4<<20 {
		t.Errorf("it allocated %d bytes", after.TotalAlloc-before.TotalAlloc)
	}
}

func TestResultsOfAnySizeShareATransaction(t *testing.T) {
	for _, engine := range engines() {
		t.Run(engine, func(t *testing.T) {
			db := open(t, "mem:?engine="+engine)
			fillNumbers(t, db, 12)
			for _, interruptAt := range []int{-1, 0, 2000} {
				tx, err := db.BeginTx(t.Context(), nil)
				must(t, err)
				rows, err := tx.QueryContext(t.Context(), `SELECT id, pad FROM n ORDER BY id; SELECT id, pad FROM n WHERE id < 0;
				SELECT id, pad FROM n; SELECT id, pad FROM n WHERE id < 3; SELECT * FROM missing`)
				must(t, err)
				var counts []int
				for more := true; more; more = rows.NextResultSet() {
					count := 0
					for skipped := len(counts) == 2; !skipped && rows.Next(); count++ {
						var id int
						if must(t, rows.Scan(&id, new(string))); id != count {
							t.Fatalf("row %d is %d", count, id)
						}
						if count == interruptAt {
							_, _ = tx.ExecContext(t.Context(), "SELECT 1")
						}
					}
					counts = append(counts, count)
				}
				if expectError(t, rows.Err(), "missing"); fmt.Sprint(counts) != "[4096 0 0 3]" {
					t.Errorf("the results had %v rows", counts)
				}
				must(t, tx.Rollback())
			}
		})
	}
}
