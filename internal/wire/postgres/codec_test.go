package postgres_test

import (
	"net/netip"
	"reflect"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

func TestStructuredValuesSurviveBinaryCopyAndParameters(t *testing.T) {
	c := connect(t, serve(t, "secret"), "password=secret")
	must(t, try(t, c, `CREATE TYPE mood AS ENUM ('sad', 'ok');
		CREATE TABLE v (id int PRIMARY KEY, n int8[], s text[], b bytea[], f float4[], d date[], j jsonb, a inet, m mood)`))
	want := []any{
		int32(1), []int64{-1, 1 << 40}, []*string{new(`a "b"`), nil, new("NULL")}, [][]byte{{0, '"', 255}, {}}, []float32{0.1},
		[]time.Time{time.Date(2024, 2, 29, 0, 0, 0, 0, time.UTC)},
		map[string]any{"k": []any{1.5}}, netip.MustParsePrefix("10.1.0.0/16"), "ok",
	}
	_, err := c.CopyFrom(t.Context(), pgx.Identifier{"v"}, []string{"id", "n", "s", "b", "f", "d", "j", "a", "m"}, pgx.CopyFromRows([][]any{want}))
	must(t, err)
	got := make([]any, len(want))
	for i := range got {
		got[i] = reflect.New(reflect.TypeOf(want[i])).Interface()
	}
	must(t, c.QueryRow(t.Context(), "SELECT * FROM v WHERE id = ANY($1) AND b = $2 AND j @> $3 AND m = $4", []int{3, 1}, want[3], want[6], "ok").Scan(got...))
	for i := range got {
		equal(t, reflect.ValueOf(got[i]).Elem().Interface(), want[i])
	}
}
