package plan

import (
	"slices"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/exec"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

var lockClauses = [...]string{
	isolation.KeyShare: "FOR KEY SHARE", isolation.ForShare: "FOR SHARE",
	isolation.NoKeyUpdate: "FOR NO KEY UPDATE", isolation.ForUpdate: "FOR UPDATE",
}

// rowLock combines the FOR clauses that apply to a table. Its Strength is zero if none does.
func (b *block) rowLock(alias string) (all isolation.RowLock) {
	for _, l := range b.rowLocks {
		if len(l.Of) == 0 || slices.Contains(l.Of, alias) {
			all.Strength, all.NoWait = max(all.Strength, l.Strength), all.NoWait || l.NoWait
			all.SkipLocked = (all.SkipLocked || l.SkipLocked) && !all.NoWait
		}
	}
	return all
}

// withLock hands a FOR clause down to a query in FROM.
func withLock(q *ast.Query, l isolation.RowLock) *ast.Query {
	if l.Strength == 0 || q.Select == nil {
		return q
	}
	query, block := *q, *q.Select
	query.Select, block.RowLocks = &block, append(slices.Clip(block.RowLocks), ast.RowLocking{RowLock: l})
	return &query
}

func (s *source) mark(l isolation.RowLock) exec.Mark {
	return exec.Mark{RowLock: l, Table: s.table, Row: &s.row, Slots: s.slots}
}

// checkRowLocks refuses FOR clauses where a result row does not stand for rows of the tables named.
func (s *selection) checkRowLocks() error {
	for _, l := range s.rowLocks {
		switch clause := lockClauses[l.Strength]; {
		case len(s.windowings) > 0:
			return sqlerr.LockNotAllowed.New(clause, "window functions")
		case len(s.expansions) > 0:
			return sqlerr.LockNotAllowed.New(clause, "set-returning functions in the target list")
		case s.text.Select.Distinct || s.reshaped():
			return sqlerr.LockNotAllowed.New(clause, "DISTINCT clause")
		case len(s.groupKeys) > 0:
			return sqlerr.LockNotAllowed.New(clause, "GROUP BY clause")
		case len(s.having) > 0:
			return sqlerr.LockNotAllowed.New(clause, "HAVING clause")
		case s.grouped():
			return sqlerr.LockNotAllowed.New(clause, "aggregate functions")
		}
		for _, alias := range l.Of {
			if !slices.ContainsFunc(s.sources, func(src *source) bool { return src.alias == alias }) {
				return sqlerr.UnknownLockTarget.New(alias, lockClauses[l.Strength])
			}
		}
	}
	return nil
}

// choice returns what locks the block's marks in a row of a join.
func (b *block) choice(j *join) *exec.Choice {
	c := &exec.Choice{State: b.State, Marks: b.marks}
	c.Recheck = j.recheck(c)
	return c
}

// recheck returns the join over no rows but the current ones, and lists its slots in the choice.
// An outer join's partner that no longer fits gives way to NULLs, and no join seeks another.
func (j *join) recheck(c *exec.Choice) exec.Source {
	var rows exec.Source = exec.One
	for _, u := range j.units {
		if side := u.optional; side != nil {
			c.Places = append(c.Places, &side.matched[0])
			rows = exec.Nest(rows, side.optional(exec.Nest(exec.Filter(expr.Slot(&side.matched[0], value.TypeBool).Eval), side.recheck(c))))
			continue
		}
		for _, s := range j.sources {
			for _, column := range s.columns {
				if column.used && s.bit&u.sources != 0 {
					c.Places = append(c.Places, column.slot())
				}
			}
		}
	}
	for _, t := range j.conditions {
		for _, column := range t.matched { // the subquery's row stays the one that was matched
			rows = exec.Nest(rows, exec.Filter(c.Unchanged(column.slot())))
		}
	}
	_, retested := partition(j.conditions, func(t term) bool { return t.unmatched })
	return filtered(rows, retested)
}

// projectsLate reports whether the result is computed after the sort: to be computed again for a
// newer row, or so that calls with effects happen in order, and only for the rows wanted.
func (s *selection) projectsLate() bool {
	effects := slices.ContainsFunc(s.outputs[:len(s.columns)], func(t term) bool { return t.Volatile })
	return len(s.marks) > 0 || s.LateLocks && effects && !s.grouped() && !s.reshaped() && !s.text.Select.Distinct
}

func (s *selection) projectLate(rows exec.Source, ordered bool) exec.Source {
	choice, exprs := s.choice(s.from), exprsOf(s.outputs)
	if len(s.keys) > 0 && !ordered {
		by := exec.Sorting{Keys: slices.Clone(s.keys)}
		for i := range by.Keys {
			by.Keys[i].Column = i
		}
		if len(s.marks) == 0 { // otherwise there is no telling how many rows will drop out
			by.Window = s.window
		}
		var keyRow []value.Value
		rows, keyRow = choice.Sort(rows, exprsOf(s.keyTerms()), by)
		for i, key := range s.keys {
			if s.outputs[key.Column].Volatile {
				exprs[key.Column] = expr.Slot(&keyRow[i], exprs[key.Column].Type)
			}
		}
	}
	if len(s.marks) == 0 {
		return exec.Nest(rows, exec.Project(exprs, s.row))
	}
	return exec.Nest(rows, choice.Lock(exec.Project(exprs, s.row)(exec.Nothing)))
}

// change plans an INSERT, UPDATE or DELETE that locks late. It yields each row that it writes, with
// the columns of RETURNING.
func (p *planner) change(statement ast.Statement, changes *exec.Changes) (*relation, error) {
	var entries []ast.CommonTable
	var plan func() (*relation, error)
	switch s := statement.(type) {
	case *ast.Insert:
		entries, plan = s.With, func() (*relation, error) { return p.insert(s, changes) }
	case *ast.Update:
		entries, plan = s.With, func() (*relation, error) { return p.updateLate(s, changes) }
	case *ast.Delete:
		entries, plan = s.With, func() (*relation, error) { return p.deleteLate(s, changes) }
	}
	leave, err := p.with(entries, nil)
	if err != nil {
		return nil, err
	}
	defer leave()
	p.writers = nil // another change's may be unable to remove rows
	return plan()
}

func (p *planner) updateLate(s *ast.Update, changes *exec.Changes) (*relation, error) {
	t, from, err := p.chooseRows(&s.Search, isolation.Update, catalog.Update)
	if err != nil {
		return nil, err
	}
	t.built = p.tableSource(t.source.table, t.source.alias)
	u, err := t.updater(s.Set, "UPDATE")
	if err != nil {
		return nil, err
	}
	if u.Resolver, err = t.resolver(s.Or); err != nil {
		return nil, err
	}
	r, err := t.returning(s.Returning, t.built, t.source, t.built)
	if err != nil {
		return nil, err
	}
	for i, c := range t.built.columns { // RETURNING shows what the statement leaves unassigned
		if !assigns(u, c) {
			t.source.columns[i].uses += c.uses
		}
	}
	rows, _ := t.planJoin(from, 0, nil)
	r.source = exec.Nest(exec.Nest(rows, t.choice(from).Update(u, changes)), r.source)
	return r, t.checkReads()
}

func (p *planner) deleteLate(s *ast.Delete, changes *exec.Changes) (*relation, error) {
	t, from, err := p.chooseRows(&s.Search, isolation.Delete, catalog.Delete)
	if err != nil {
		return nil, err
	}
	w, err := p.writer(t.source.table, true)
	if err != nil {
		return nil, err
	}
	r, err := t.returning(s.Returning, t.source, t.source, nil)
	if err != nil {
		return nil, err
	}
	rows, _ := t.planJoin(from, 0, nil)
	r.source = exec.Nest(exec.Nest(rows, t.choice(from).Delete(w, changes)), r.source)
	return r, t.checkReads()
}

// chooseRows binds the join of a target with the tables of FROM or USING.
func (p *planner) chooseRows(s *ast.Search, intent isolation.Intent, needs catalog.Privileges) (*target, *join, error) {
	t, err := p.openTarget(s.Table, intent, needs, false)
	if err != nil {
		return nil, nil, err
	}
	own := t.source
	j, err := t.bindFrom(s.From, ast.Locking{})
	if err != nil {
		return nil, nil, err
	}
	if slices.ContainsFunc(j.sources, own.clashesWith) {
		return nil, nil, sqlerr.DuplicateAlias.New(own.alias)
	}
	for _, c := range own.columns {
		c.used = true
	}
	j.scope = scope{slices.Concat([]*source{own}, j.sources), slices.Concat(own.columns, j.visible)}
	j.units = slices.Insert(j.units, 0, &unit{source: own, sources: own.bit})
	t.scope, t.marks = j.scope, []exec.Mark{own.mark(isolation.RowLock{ToWrite: true})}
	where, err := t.where(s.Where)
	j.conditions = append(j.conditions, where...)
	return t, j, err
}

// returning binds RETURNING, in which the table's name stands for the row shown, and "old" and "new"
// for the rows before and after, or for NULLs. Its source computes the current row's result.
func (t *target) returning(items []ast.Item, shown, before, after *source) (*relation, error) {
	if len(items) == 0 {
		return &relation{source: exec.One}, nil
	}
	s := &selection{block: t.block}
	s.sources = slices.Concat([]*source{shown}, s.sources[1:])
	s.visible, s.clause = slices.Concat(shown.columns, s.visible[len(shown.columns):]), "RETURNING"
	for i, row := range []*source{before, after} {
		version := t.tableSource(shown.table, [...]string{"old", "new"}[i])
		if row != nil {
			version.slots = row.slots
		}
		for _, c := range version.columns {
			c.NotNull = false
		}
		if t.Standard && !slices.ContainsFunc(s.sources, version.clashesWith) {
			s.sources = append(s.sources, version)
		}
	}
	for _, item := range items {
		if err := s.bindItem(item); err != nil {
			return nil, err
		}
	}
	s.settleTypes()
	r := &relation{row: make([]value.Value, len(s.outputs)), columns: s.columns, exprs: exprsOf(s.outputs)}
	r.source = exec.Project(r.exprs, r.row)
	return r, nil
}
