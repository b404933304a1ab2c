package inspect

import (
	"slices"

	"github.com/isola/isola/internal/catalog"
)

// A Viewer is a Source as one account may see it. Without the Process privilege that is only what
// involves the account, and of the other side only its session's number and its mode. Keys are data,
// so they need the right to read their table.
type Viewer struct {
	All     Source
	Account *catalog.Account // nil if it has been dropped
}

func (v Viewer) sees(p Party) bool {
	return v.Account != nil && (v.Account.AccountID == p.Account || v.Account.On(catalog.Name{})&catalog.Process != 0)
}

func (v Viewer) party(p Party) Party {
	if v.sees(p) {
		return p
	}
	return Party{Session: p.Session}
}

func (v Viewer) claim(c Claim) Claim {
	if !v.sees(c.Party) {
		c.Party, c.Statement = v.party(c.Party), ""
	}
	return c
}

func (v Viewer) target(t Target) Target {
	if t.Scope == OfRecord && v.Account.On(catalog.Name{Database: t.Database, Table: t.Table})&catalog.Select == 0 {
		t.Key, t.Gap = "", ""
	}
	return t
}

func (v Viewer) involved(e Edge) bool { return v.sees(e.Own.Party) || v.sees(e.Other.Party) }

func (v Viewer) edge(e Edge) Edge { return Edge{v.target(e.Target), v.claim(e.Own), v.claim(e.Other)} }

// Transactions implements Source.
func (v Viewer) Transactions() []Transaction {
	return slices.DeleteFunc(v.All.Transactions(), func(t Transaction) bool { return !v.sees(t.Party) })
}

// AllLocks implements Source.
func (v Viewer) AllLocks() (seen []Lock) {
	for _, l := range v.All.AllLocks() {
		if v.sees(l.Party) {
			l.Target = v.target(l.Target)
			seen = append(seen, l)
		}
	}
	return seen
}

// LockWaits implements Source.
func (v Viewer) LockWaits() (seen []Wait) {
	for _, w := range v.All.LockWaits() {
		if v.involved(w.Edge) {
			seen = append(seen, Wait{v.edge(w.Edge), w.Since})
		}
	}
	return seen
}

// Conflicts implements Source.
func (v Viewer) Conflicts() (seen []Conflict) {
	for _, c := range v.All.Conflicts() {
		if c = v.Conflict(c); len(c.Edges) > 0 {
			seen = append(seen, c)
		}
	}
	return seen
}

// Conflict returns the part of a conflict that the account may see.
func (v Viewer) Conflict(c Conflict) Conflict {
	all := c.Edges
	c.Victim, c.Edges = v.party(c.Victim), nil
	for _, e := range all {
		if v.involved(e) {
			c.Edges = append(c.Edges, v.edge(e))
		}
	}
	return c
}
