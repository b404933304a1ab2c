package history

import (
	"fmt"
	"maps"
	"strings"
	"sync"
)

const (
	accounts     = 150
	busyAccounts = 10
	opening      = 1000
)

// A bank is the load of transfers. Every audit must find all the money, and the final balances
// must follow from the ledger.
type bank struct {
	mu        sync.Mutex
	transfers []transfer // by their ID in the ledger
}

type transfer struct {
	from, to, amount int
	outcome          Outcome
}

func (*bank) table() (name, moving string) { return "account", "balance" }

func (*bank) schema() []string {
	var rows []string
	for id := range accounts {
		rows = append(rows, fmt.Sprintf("(%d, %[1]d, %d, '%s')", id, opening, padding))
	}
	return []string{
		"CREATE TABLE account (id INT PRIMARY KEY, twin INT NOT NULL UNIQUE, balance INT NOT NULL, padding TEXT)",
		"CREATE TABLE ledger (id INT PRIMARY KEY, amount INT NOT NULL, padding TEXT)",
		"INSERT INTO account VALUES " + strings.Join(rows, ", "),
	}
}

func (b *bank) transact(c *client) Outcome {
	if c.oneIn(6) {
		return audit(c)
	}
	account := func() int {
		if c.oneIn(3) {
			return c.IntN(accounts)
		}
		return c.IntN(busyAccounts) * (accounts / busyAccounts)
	}
	b.mu.Lock()
	id, t := len(b.transfers), transfer{from: account(), to: account(), amount: 1 + c.IntN(9)}
	b.transfers = append(b.transfers, t)
	b.mu.Unlock()
	outcome := c.transact(false, func() error {
		if err := credit(c, t.from, -t.amount); err != nil {
			return err
		}
		if err := credit(c, t.to, t.amount); err != nil {
			return err
		}
		_, err := c.exec("INSERT INTO ledger VALUES (?, ?, ?)", id, t.amount, padding)
		return err
	})
	b.mu.Lock()
	defer b.mu.Unlock()
	b.transfers[id].outcome = outcome
	return outcome
}

// credit adds in place, or writes back what it has read, with no more locking than the level needs.
func credit(c *client, id, amount int) error {
	where := " WHERE " + c.pick([]string{"id", "twin"}) + " = ?"
	if c.oneIn(2) {
		return changeOne(c, "UPDATE account SET balance = balance + ?"+where, amount, id)
	}
	query := "SELECT id, balance FROM account" + where
	if c.promise < SnapshotIsolation {
		query += " FOR UPDATE"
	}
	found, err := pairs[int](c, true, query, id)
	switch {
	case err != nil:
		return err
	case len(found) == 0:
		return missingAccount(c, query)
	case !c.oneIn(4):
		return changeOne(c, "UPDATE account SET balance = ?"+where, found[id]+amount, id)
	}
	if err := changeOne(c, "DELETE FROM account"+where, id); err != nil {
		return err
	}
	return changeOne(c, "INSERT INTO account (id, twin, balance, padding) VALUES (?, ?, ?, ?)", id, id, found[id]+amount, padding)
}

func changeOne(c *client, text string, args ...any) error {
	changed, err := c.exec(text, args...)
	if err == nil && changed != 1 {
		return missingAccount(c, text)
	}
	return err
}

// losesReplacedRows reports whether a statement that waits for a row misses it if it is deleted and inserted again.
func (l level) losesReplacedRows() bool {
	return l.flavour == postgres && l.promise == StatementSnapshots
}

func missingAccount(c *client, text string) error {
	if !c.losesReplacedRows() {
		c.t.Errorf("%s: the account is missing", text)
	}
	return errAbandoned
}

func audit(c *client) Outcome {
	parts := []string{c.pick([]string{"id >= 0", "twin >= 0", "balance > -1000000"})}
	sound := c.promise > OrderedWrites
	switch {
	case c.oneIn(4) && c.locks != nil:
		parts, sound = []string{"id >= 0" + c.pick(c.locks)}, !c.losesReplacedRows()
	case c.oneIn(2) && c.promise >= OneSnapshot:
		parts = []string{"balance < 1000", "balance >= 1000"}
	}
	return c.transact(len(parts) == 1 && c.oneIn(2), func() error {
		count, total := 0, 0
		for _, part := range parts {
			found, err := pairs[int](c, sound, "SELECT id, balance FROM account WHERE "+part)
			if err != nil {
				return err
			}
			for _, balance := range found {
				count, total = count+1, total+balance
			}
		}
		if sound && (count != accounts || total != accounts*opening) {
			c.t.Errorf("an audit of %q found %d in %d accounts", parts, total, count)
		}
		return nil
	})
}

func (b *bank) verify(c *client) error {
	ledger, err := pairs[int](c, true, "SELECT id, amount FROM ledger")
	if err != nil {
		return err
	}
	want := map[int]int{}
	for id := range accounts {
		want[id] = opening
	}
	for id, t := range b.transfers {
		amount, present := ledger[id]
		if t.outcome != Unknown && present != (t.outcome == Acknowledged) {
			c.t.Errorf("transfer %d is %+v, but has %d in the ledger", id, t, amount)
		}
		want[t.from] -= amount
		want[t.to] += amount
	}
	got, err := sameThroughIndexes[int](c, "SELECT id, balance FROM account", "twin >= 0", "balance > -1000000")
	if err == nil && !maps.Equal(got, want) {
		c.t.Errorf("the balances are %v, but the ledger gives %v", got, want)
	}
	return err
}
