package session_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"github.com/isola/isola/internal/isolation"
)

// transfer moves money by reading and then writing, in one of several ways that are safe at the
// level, and also deletes and reinserts a row.
func transfer(c *client, r *rand.Rand, level isolation.Level) {
	from, to, lock := r.IntN(10), r.IntN(10), " FOR UPDATE"
	if level >= isolation.RepeatableRead && r.IntN(2) == 0 {
		lock = "" // the snapshot check, or a share lock, protects the read
	}
	c.try("BEGIN")
	balance := c.try(fmt.Sprint("SELECT balance FROM account WHERE id = ", from, lock))
	for _, statement := range []string{
		fmt.Sprint("DELETE FROM account WHERE id = ", from),
		fmt.Sprintf("INSERT INTO account (id, balance) VALUES (%d, %s - 7)", from, balance),
		fmt.Sprint("UPDATE account SET balance = balance + 7 WHERE id = ", to),
		pick(r, "COMMIT", "COMMIT", "ROLLBACK"),
	} {
		if strings.HasPrefix(balance, "error") || strings.HasPrefix(c.try(statement), "error") {
			break
		}
	}
	c.try("ROLLBACK")
}

func TestConcurrentTransfersKeepTheTotal(t *testing.T) {
	instance := newDisk(t).boot()
	auditor := connect(t, instance)
	auditor.run("CREATE TABLE account (id INT PRIMARY KEY, balance INT, KEY by_balance (balance))")
	for id := range 10 {
		auditor.run(fmt.Sprintf("INSERT INTO account VALUES (%d, 100)", id))
	}
	var workers sync.WaitGroup
	for n := range 8 {
		c, r, level := connect(t, instance), rand.New(rand.NewPCG(uint64(n), 0)), isolation.Level(n%4)
		c.run("SET tx_isolation = '" + level.String() + "'")
		workers.Go(func() {
			for range 300 {
				transfer(c, r, level)
			}
		})
	}
	audit := func() {
		auditor.expect("SELECT COUNT(*), SUM(balance) FROM account", "10 1000")
		auditor.expect("SELECT COUNT(*), SUM(balance) FROM account FORCE INDEX (by_balance) WHERE balance > -100000", "10 1000")
	}
	for round := range 300 {
		if audit(); round%50 == 0 {
			auditor.run("ALTER TABLE account ADD COLUMN note INT", "ALTER TABLE account DROP COLUMN note, FORCE")
		}
		instance.Purge()
	}
	workers.Wait()
	audit()
	auditor.expect("SELECT COUNT(*) FROM account FOR UPDATE NOWAIT", "10")
}
