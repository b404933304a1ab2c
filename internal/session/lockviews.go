package session

import (
	"strings"
	"time"

	"github.com/isola/isola/internal/inspect"
)

func init() {
	const target = " scope database_name table_name index_name lock_key gap "
	ownViews["transactions"] = ownView{
		columns: "#session_id user_name database_name state isolation_level started #age_ms #locks #rows_changed statement history",
		rows:    listTransactions,
	}
	ownViews["locks"] = ownView{columns: "#session_id user_name mode state" + target + "statement", rows: listLocks}
	const sides = "#session_id mode statement #other_session_id other_mode other_statement"
	ownViews["lock_waits"] = ownView{columns: sides + target + "description #waited_ms", rows: listWaits}
	ownViews["conflicts"] = ownView{
		columns: "#id at kind code #victim_session_id #edge " + sides + target + "description history other_history",
		rows:    listConflicts,
	}
}

// known gives NULL for a zero value, which stands for what is unknown, absent or hidden.
func known[T comparable](v T) any {
	if v == *new(T) {
		return nil
	}
	return v
}

// stamp is in UTC, so that it sorts as text.
func stamp(t time.Time) any {
	if t.IsZero() {
		return nil
	}
	return t.UTC().Format("2006-01-02 15:04:05.000000")
}

func millisecondsSince(t time.Time) any {
	if t.IsZero() {
		return nil
	}
	return int(time.Since(t).Milliseconds())
}

func historyOf(p inspect.Party) any { return known(strings.Join(p.Statements, ";\n")) }

func targetCells(t inspect.Target) []any {
	return []any{known(string(t.Scope)), known(t.Database), known(t.Table), known(t.Index), known(t.Key), known(t.Gap)}
}

func edgeCells(e inspect.Edge) (cells []any) {
	for _, c := range []inspect.Claim{e.Own, e.Other} {
		cells = append(cells, known(int(c.Session)), known(c.Mode), known(c.Statement))
	}
	return append(append(cells, targetCells(e.Target)...), inspect.Numbered("session").Edge(e))
}

func listTransactions(s *Session, add func(...any)) {
	for _, t := range s.viewer().Transactions() {
		add(known(int(t.Session)), known(t.Account.User), known(t.Database), string(t.State), known(t.Level),
			stamp(t.Started), millisecondsSince(t.Started), t.Locks, t.RowsChanged, known(t.Statement), historyOf(t.Party))
	}
}

func listLocks(s *Session, add func(...any)) {
	for _, l := range s.viewer().AllLocks() {
		cells := []any{known(int(l.Session)), known(l.Account.User), l.Mode, l.State()}
		add(append(append(cells, targetCells(l.Target)...), known(l.Statement))...)
	}
}

func listWaits(s *Session, add func(...any)) {
	for _, w := range s.viewer().LockWaits() {
		add(append(edgeCells(w.Edge), millisecondsSince(w.Since))...)
	}
}

func listConflicts(s *Session, add func(...any)) {
	for _, c := range s.viewer().Conflicts() {
		for i, e := range c.Edges {
			cells := []any{int(c.ID), stamp(c.At), string(c.Kind), c.Code, known(int(c.Victim.Session)), i + 1}
			add(append(append(cells, edgeCells(e)...), historyOf(e.Own.Party), historyOf(e.Other.Party))...)
		}
	}
}
