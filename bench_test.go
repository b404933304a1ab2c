package isola_test

import (
	"context"
	"database/sql"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

const doublings = 17

func BenchmarkRead(b *testing.B) {
	uncancelled := context.WithoutCancel(b.Context()) // for any other, database/sql starts a goroutine
	for _, engine := range engines() {
		db := open(b, "mem:?engine="+engine)
		db.SetMaxIdleConns(16)
		fillNumbers(b, db, doublings)
		byKey, byRange := spelled(engine, "SELECT k, pad FROM n WHERE id = ?"), spelled(engine, "SELECT k, pad FROM n WHERE id BETWEEN ? AND ?")
		read := func(query string, args ...any) {
			rows, err := db.QueryContext(uncancelled, query, args...)
			var k int
			var pad string
			for err == nil && rows.Next() {
				err = rows.Scan(&k, &pad)
			}
			if err != nil || rows.Err() != nil || k == 0 {
				b.Error("no row:", err)
			}
		}
		b.Run(engine+"/point", func(b *testing.B) {
			for b.Loop() {
				read(byKey, rand.IntN(1<<doublings))
			}
		})
		b.Run(engine+"/point-16", func(b *testing.B) {
			b.SetParallelism(max(1, 16/runtime.GOMAXPROCS(0)))
			b.RunParallel(func(pb *testing.PB) {
				for pb.Next() {
					read(byKey, rand.IntN(1<<doublings))
				}
			})
		})
		b.Run(engine+"/range-100", func(b *testing.B) {
			for b.Loop() {
				low := rand.IntN(1<<doublings - 100)
				read(byRange, low, low+99)
			}
		})
	}
}

// BenchmarkFirstRow times sql.Open and one query.
func BenchmarkFirstRow(b *testing.B) {
	run := func(name, query string, source func() string) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				dsn := source()
				b.StartTimer()
				db, err := sql.Open("isola", dsn)
				must(b, err)
				must(b, db.QueryRowContext(b.Context(), query).Scan(new(int)))
				b.StopTimer()
				must(b, db.Close())
				b.StartTimer()
			}
		})
	}
	run("memory", "SELECT 1", func() string { return "mem:" })
	run("new-directory", "SELECT 1", b.TempDir)

	// A copy of an open directory is what a killed process would leave.
	closed, unclean, scratch := b.TempDir(), b.TempDir(), filepath.Join(b.TempDir(), "copy")
	db := open(b, closed)
	fillNumbers(b, db, 20)
	for i := range 200 {
		exec(b, db, "UPDATE n SET k = k + 1 WHERE id BETWEEN ? AND ?", i*5000, i*5000+999)
	}
	for os.CopyFS(unclean, os.DirFS(closed)) != nil { // a compaction has removed a file
		must(b, os.RemoveAll(unclean))
	}
	must(b, db.Close())
	const query = "SELECT k FROM n WHERE id = 777777"
	run("million-rows", query, func() string { return closed })
	run("million-rows-unclean", query, func() string {
		must(b, errors.Join(os.RemoveAll(scratch), os.CopyFS(scratch, os.DirFS(unclean))))
		return scratch
	})
}
