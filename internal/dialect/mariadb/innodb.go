package mariadb

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/inspect"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
)

// innodbView makes one of InnoDB's own reports. In them a transaction's ID is its session's.
func (f *front) innodbView(l *expr.Listing, rows func(inspect.Source, func(...any))) (*expr.View, error) {
	if f.host.Account().On(catalog.Name{})&catalog.Process == 0 {
		return nil, sqlerr.PrivilegeNeeded.New("PROCESS")
	}
	return l.Fill(func(add func(...any)) { rows(f.host.Inspect(), add) }), nil
}

// recordWaits leaves out the waits for metadata, of which InnoDB knows nothing.
func recordWaits(source inspect.Source) []inspect.Wait {
	return slices.DeleteFunc(source.LockWaits(), func(w inspect.Wait) bool { return w.Scope != inspect.OfRecord && w.Own.Mode != "AUTO-INC" })
}

func waitsBySession(source inspect.Source) map[uint64][]inspect.Wait {
	waits := map[uint64][]inspect.Wait{}
	for _, w := range recordWaits(source) {
		waits[w.Own.Session] = append(waits[w.Own.Session], w)
	}
	return waits
}

// innodbTransactions leaves out the one that is only asking.
func innodbTransactions(source inspect.Source) []inspect.Transaction {
	return slices.DeleteFunc(source.Transactions(), func(t inspect.Transaction) bool { return t.Locks == 0 && t.State != inspect.Prepared })
}

func lockID(c inspect.Claim, t inspect.Target) string { return fmt.Sprint(c.Session, ":", t) }

func listTransactions(source inspect.Source, add func(...any)) {
	waits, locked := waitsBySession(source), map[uint64]int{}
	for _, l := range source.AllLocks() {
		if l.Scope == inspect.OfRecord && !l.Implicit {
			locked[l.Session]++
		}
	}
	for _, t := range innodbTransactions(source) {
		var wanted, since any
		if w := waits[t.Session]; w != nil {
			wanted, since = lockID(w[0].Own, w[0].Target), w[0].Since.Format(time.DateTime)
		}
		add(int(t.Session), pick(wanted == nil, "RUNNING", "LOCK WAIT"), pick[any](t.Started.IsZero(), nil, t.Started.Format(time.DateTime)),
			wanted, since, int(t.Session), orNull(t.Statement), locked[t.Session], t.RowsChanged, t.Level)
	}
}

// listLocks has, as InnoDB does, only the locks that wait or are waited for.
func listLocks(source inspect.Source, add func(...any)) {
	listed := map[string]bool{}
	for _, w := range recordWaits(source) {
		for _, c := range []inspect.Claim{w.Own, w.Other} {
			strength, kind, _ := strings.Cut(c.Mode, " ")
			if (kind == "gap" || kind == "insert intention") && w.Key != "end" {
				strength += ",GAP"
			}
			if id := lockID(c, w.Target); !listed[id] {
				listed[id] = true
				add(id, int(c.Session), strength, strings.ToUpper(string(w.Scope)), quoteTable(catalog.Name{Database: w.Database, Table: w.Table}), orNull(w.Index),
					orNull(pick(w.Key == "end", "supremum pseudo-record", w.Key)))
			}
		}
	}
}

func listLockWaits(source inspect.Source, add func(...any)) {
	for _, w := range recordWaits(source) {
		add(int(w.Own.Session), lockID(w.Own, w.Target), int(w.Other.Session), lockID(w.Other, w.Target))
	}
}

// A status is the text of SHOW ENGINE INNODB STATUS, with the headings and lines that tools look for.
type status struct{ strings.Builder }

var thread = inspect.Numbered("thread")

func (s *status) line(format string, args ...any) { _, _ = fmt.Fprintf(s, format+"\n", args...) }

func (s *status) heading(title string) {
	s.line("%[1]s\n%[2]s\n%[1]s", strings.Repeat("-", len(title)), title)
}

// statement indents every line, so that no user's text passes for one of the report's own.
func (s *status) statement(text string) { s.line("  %s", strings.ReplaceAll(text, "\n", "\n  ")) }

func (s *status) party(p inspect.Party) {
	s.line("MariaDB thread id %d, %s, %s", p.Session, p.Account.User, p.Level)
	for _, text := range p.Statements {
		s.statement(text)
	}
}

func (s *status) edge(e inspect.Edge) {
	s.statement(thread.Conflict(inspect.Conflict{Edges: []inspect.Edge{e}}))
}

func (s *status) deadlock(c inspect.Conflict) {
	s.heading("LATEST DETECTED DEADLOCK")
	s.line("%s", c.At.Format(time.DateTime))
	for i, e := range c.Edges {
		s.line("*** (%d) TRANSACTION:", i+1)
		s.party(e.Own.Party)
		s.line("*** WAITING FOR THIS LOCK TO BE GRANTED: %s", e.Own.Mode)
		s.edge(e)
	}
	s.line("*** WE ROLL BACK TRANSACTION (1)")
}

func (s *status) staleSnapshot(c inspect.Conflict) {
	s.heading("LATEST SNAPSHOT CONFLICT")
	s.line("%s", c.At.Format(time.DateTime))
	s.edge(c.Edges[0])
}

func listStatus(source inspect.Source, add func(...any)) {
	var s status
	s.line("\n%[1]s\n%[2]s INNODB MONITOR OUTPUT\n%[1]s", strings.Repeat("=", 37), time.Now().Format(time.DateTime))
	latest := map[inspect.Kind]inspect.Conflict{}
	for _, c := range source.Conflicts() {
		latest[c.Kind] = c
	}
	if c, ok := latest[inspect.Deadlock]; ok {
		s.deadlock(c)
	}
	if c, ok := latest[inspect.StaleSnapshot]; ok {
		s.staleSnapshot(c)
	}
	s.heading("TRANSACTIONS")
	s.line("LIST OF TRANSACTIONS FOR EACH SESSION:")
	waits := waitsBySession(source)
	for _, t := range innodbTransactions(source) {
		s.line("---TRANSACTION %d, %s", t.Session, pick(t.State == inspect.Prepared, "ACTIVE (PREPARED)", fmt.Sprintf("ACTIVE %d sec", secondsSince(t.Started))))
		s.line("%s%d lock(s), undo log entries %d", pick(waits[t.Session] == nil, "", "LOCK WAIT "), t.Locks, t.RowsChanged)
		s.party(t.Party)
		for _, w := range waits[t.Session] {
			s.edge(w.Edge)
		}
	}
	s.heading("END OF INNODB MONITOR OUTPUT")
	add("InnoDB", "", s.String())
}
