package plan

import (
	"slices"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/exec"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

func (p *planner) openTarget(t *ast.Table, intent isolation.Intent, needs catalog.Privileges, ignore bool) (*target, error) {
	p.plan.Strict = !ignore
	s, err := p.open(t, isolation.Scan{Intent: intent}, needs)
	if err != nil {
		return nil, err
	}
	target := p.newTarget(s)
	if s.computed != nil {
		target.fallback = target.refuseComputed
	}
	return target, nil
}

// checkReads needs SELECT of a statement that reads its target's columns.
func (t *target) checkReads() error {
	if len(t.refs) == 0 {
		return nil
	}
	return t.Tables.CheckRead(t.source.named(), t.refs[0].Name)
}

// readElsewhere reports whether a subquery or a source query reads the table being written.
func (t *target) readElsewhere() bool {
	return slices.ContainsFunc(t.opened[1:], func(s *source) bool { return s.table == t.source.table })
}

func (p *planner) update(s *ast.Update) error {
	p.intent = isolation.Feed
	t, err := p.openTarget(s.Table, isolation.Update, catalog.Update, s.Ignore)
	if err != nil {
		return err
	}
	u, err := t.updater(s.Set, "SET")
	if err != nil {
		return err
	}
	rows, err := t.search(&s.Search, u)
	if err == nil {
		p.plan.run = rows(exec.Update(u, &t.source.row, s.Ignore, &p.plan.Changes))
	}
	return err
}

func (p *planner) delete(s *ast.Delete) error {
	p.intent = isolation.Consult
	t, err := p.openTarget(s.Table, isolation.Delete, catalog.Delete, true)
	if err != nil {
		return err
	}
	w, err := p.writer(t.source.table, true)
	if err != nil {
		return err
	}
	r, err := t.returning(s.Returning, t.source, t.source, nil)
	if err != nil {
		return err
	}
	rows, err := t.search(&s.Search, &exec.Updater{})
	r.source = exec.Nest(exec.Nest(rows, exec.Delete(w, &t.source.row, t.source.slots, s.Ignore, &p.plan.Changes)), r.source)
	return p.outcome(r, err)
}

// search plans the reading and locking of the rows to change.
func (t *target) search(s *ast.Search, u *exec.Updater) (rows exec.Source, err error) {
	where, err := t.where(s.Where)
	if err != nil {
		return nil, err
	}
	t.clause = "ORDER BY"
	keys := make([]term, len(s.OrderBy))
	for i, o := range s.OrderBy {
		if keys[i], err = t.bind(o.Expr); err != nil {
			return nil, err
		}
	}
	window, err := t.window(s.Limit, nil)
	if err != nil {
		return nil, err
	}
	src := t.source
	for _, c := range src.columns {
		c.used = true
	}
	rows, ordered := t.planJoin(&join{units: []*unit{{source: src, sources: src.bit}}, conditions: where}, 0, orderOf(keys, s.OrderBy, window != nil))
	var sortKeys []exec.SortKey
	for i, key := range keys {
		if !ordered {
			sortKeys = append(sortKeys, sortKey(1+i, key, s.OrderBy[i]))
		}
	}
	// A scan could meet again a row whose key has changed, and a subquery must not see the changes.
	rekeys := slices.ContainsFunc(src.table.KeyParts(src.index), func(p catalog.Part) bool {
		return slices.ContainsFunc(slices.Concat(u.Set, u.OnUpdate), func(a exec.Assignment) bool { return a.Column == p.Column })
	})
	if rekeys || sortKeys != nil || t.readElsewhere() {
		rows = t.findFirst(rows, exprsOf(keys), sortKeys, window, u)
	} else if window != nil {
		rows = exec.Limit(rows, window)
	}
	return rows, t.checkReads()
}

// findFirst finds and locks all the rows before it yields any, and then reads each again.
func (t *target) findFirst(found exec.Source, keys []expr.Expr, sortKeys []exec.SortKey, window exec.Window, u *exec.Updater) exec.Source {
	src, table := t.source, t.source.table
	kept := append([]expr.Expr{{Eval: func() (value.Value, error) { return value.String(src.row.Key), nil }}}, keys...)
	row := make([]value.Value, len(kept)+len(u.Set))
	for i := 0; i < len(u.Set) && t.readElsewhere(); i++ {
		kept = append(kept, expr.Expr{Eval: u.Set[i].Value})
		u.Set[i].Value = expr.Slot(&row[len(kept)-1], value.Type{}).Eval
	}
	found = exec.Nest(found, exec.Project(kept, row))
	if sortKeys != nil {
		found = exec.Sort(t.State, found, row, exec.Sorting{Keys: sortKeys, Window: window})
	}
	if window != nil {
		found = exec.Limit(found, window)
	}
	if sortKeys == nil {
		found = exec.Sort(t.State, found, row, exec.Sorting{})
	}
	again := &exec.TableScan{Request: t.source.request, State: t.State, Table: table, Index: table.Indexes[0], Slots: src.slots, Row: &src.row, Fields: table.Fields}
	return exec.Nest(found, again.Fetch(&row[0]))
}
