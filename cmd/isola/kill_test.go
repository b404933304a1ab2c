package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

var kills = flag.Int("kills", 6, "how many times to kill a server, half of them for each engine")

const killsPerDirectory = 10

func TestKillKeepsEveryAcknowledgedTransfer(t *testing.T) {
	for engine, byIndex := range map[string]string{"mariadb": "FORCE INDEX (balance)", "postgres": ""} {
		t.Run(engine, func(t *testing.T) {
			for done := 0; done < *kills/2; done += killsPerDirectory {
				killAndCheck(t, engine, byIndex, done, min(done+killsPerDirectory, *kills/2))
			}
		})
	}
}

func killAndCheck(t *testing.T, engine, byIndex string, from, to int) {
	t.Helper()
	dir := t.TempDir()
	args := []string{"--engine", engine, "--data", dir}
	server := startServer(t, "pw", args...)
	_, err := server.connect("pw").ExecContext(t.Context(), `CREATE TABLE account (id INT PRIMARY KEY, balance INT);
		CREATE INDEX balance ON account (balance); CREATE TABLE transfer (id INT PRIMARY KEY, source INT, target INT);
		INSERT INTO account VALUES (0, 0), (1, 0), (2, 0), (3, 0), (4, 0), (5, 0), (6, 0), (7, 0)`)
	must(t, err)
	var lastID atomic.Int64
	for round := from; round < to; round++ {
		acknowledged := transferUntilKilled(server, &lastID, uint64(round))
		expectCommand(t, 0, "is sound", "check", dir)
		server = startServer(t, "pw", args...)
		if got := server.query("pw", "SELECT COUNT(*) FROM transfer WHERE id IN ("+strings.Join(acknowledged, ",")+")"); got != fmt.Sprint(len(acknowledged)) {
			t.Fatalf("%s of %d acknowledged transfers are there", got, len(acknowledged))
		}
		balanced := `SELECT COUNT(*) FROM account a ` + byIndex + ` WHERE balance > -1000000 AND
			balance = (SELECT COUNT(*) FROM transfer WHERE target = a.id) - (SELECT COUNT(*) FROM transfer WHERE source = a.id)`
		if got := server.query("pw", balanced); got != "8" {
			t.Fatalf("only %s of 8 balances agree with the transfers", got)
		}
	}
	server.stop()
}

func transferUntilKilled(server *process, lastID *atomic.Int64, seed uint64) (acknowledged []string) {
	var mu sync.Mutex
	var clients sync.WaitGroup
	last := 20 + rand.New(rand.NewPCG(seed, 8)).IntN(100)
	for n := range uint64(8) {
		db, r := server.connect("pw"), rand.New(rand.NewPCG(seed, n))
		clients.Go(func() {
			defer func() { _ = db.Close() }()
			for {
				id, source, target := lastID.Add(1), r.IntN(8), r.IntN(8)
				// Rows are locked in order, or PostgreSQL's rules would spend a second on each deadlock.
				source, target = min(source, target), max(source, target)
				_, err := db.ExecContext(server.t.Context(), fmt.Sprintf(`BEGIN; UPDATE account SET balance = balance - 1 WHERE id = %[2]d;
					INSERT INTO transfer VALUES (%[1]d, %[2]d, %[3]d); UPDATE account SET balance = balance + 1 WHERE id = %[3]d; COMMIT`, id, source, target))
				if err != nil {
					return
				}
				mu.Lock()
				if acknowledged = append(acknowledged, fmt.Sprint(id)); len(acknowledged) == last {
					_ = server.Process.Kill()
				}
				mu.Unlock()
			}
		})
	}
	if clients.Wait(); len(acknowledged) < last {
		server.t.Fatalf("the clients failed after %d transfers", len(acknowledged))
	}
	_ = server.Wait()
	return acknowledged
}
