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

// A joinedChange is an UPDATE or DELETE of any of a join's tables, where scans take the locks. It
// locks those tables' rows exclusively and shares the others', and writes once the join is done.
type joinedChange struct {
	*block
	from    *join
	targets []*joinedTarget
}

type joinedTarget struct {
	*target
	set []ast.Assignment
	// kept is what the join gives each row to change: its key, and then the new values.
	kept  []expr.Expr
	row   []value.Value
	write exec.Step
}

func (p *planner) joinedChange(s *ast.Search) (*joinedChange, error) {
	p.intent = isolation.Consult
	b := p.newBlock(nil)
	from, err := b.bindFrom(s.From, ast.Locking{})
	if err != nil {
		return nil, err
	}
	b.scope = from.scope
	where, err := b.conjuncts(s.Where, "WHERE")
	from.conditions = append(from.conditions, where...)
	return &joinedChange{block: b, from: from}, err
}

// aim finds or adds the target for one of the join's sources.
func (c *joinedChange) aim(s *source, needs catalog.Privileges, statement string) (*joinedTarget, error) {
	if i := slices.IndexFunc(c.targets, func(t *joinedTarget) bool { return t.source == s }); i >= 0 {
		return c.targets[i], nil
	}
	if s.table == nil {
		return nil, sqlerr.NotUpdatable.New(s.alias, statement)
	}
	if _, _, err := c.Tables.Open(Use{Name: s.table.Name, Alias: s.alias, Needs: needs, Write: true}); err != nil {
		return nil, err
	}
	s.request.Intent = isolation.Lock
	for _, column := range s.columns {
		column.used = true
	}
	t := &joinedTarget{target: &target{block: c.block, source: s, built: s}}
	t.kept = []expr.Expr{{Eval: func() (value.Value, error) { return value.String(s.row.Key), nil }}}
	c.targets = append(c.targets, t)
	return t, nil
}

func (p *planner) updateJoined(s *ast.Update) error {
	c, err := p.joinedChange(&s.Search)
	if err != nil {
		return err
	}
	for _, a := range s.Set {
		column, err := c.mustFind(a.Column, "SET")
		if err != nil {
			return err
		}
		t, err := c.aim(column.source, catalog.Update, "UPDATE")
		if err != nil {
			return err
		}
		t.set = append(t.set, a)
	}
	p.plan.Strict = !s.Ignore
	for _, t := range c.targets {
		u, err := t.updater(t.set, "SET")
		if err != nil {
			return err
		}
		t.row = make([]value.Value, 1+len(u.Set))
		for i, a := range u.Set {
			t.kept = append(t.kept, expr.Expr{Eval: a.Value})
			u.Set[i].Value = expr.Slot(&t.row[1+i], value.Type{}).Eval
		}
		t.write = exec.Update(u, &t.source.row, s.Ignore, &p.plan.Changes)
	}
	c.finish(isolation.Update)
	return nil
}

func (p *planner) deleteJoined(s *ast.Delete) error {
	c, err := p.joinedChange(&s.Search)
	if err != nil {
		return err
	}
	for _, name := range s.Targets {
		i := slices.IndexFunc(c.sources, func(src *source) bool { return src.isNamed(name) })
		if i < 0 {
			return sqlerr.UnknownTarget.New(name.Table)
		}
		t, err := c.aim(c.sources[i], catalog.Delete, "DELETE")
		if err != nil {
			return err
		}
		w, err := p.writer(t.source.table, true)
		if err != nil {
			return err
		}
		t.row, t.write = make([]value.Value, 1), exec.Delete(w, &t.source.row, t.source.slots, s.Ignore, &p.plan.Changes)(exec.Nothing)
	}
	c.finish(isolation.Delete)
	return nil
}

// finish plans the join. The tables are written in the order in which it reads them, and a row
// that it meets twice is written once.
func (c *joinedChange) finish(intent isolation.Intent) {
	first := len(c.accesses)
	rows, _ := c.planJoin(c.from, 0, nil)
	place := func(t *joinedTarget) int {
		return slices.IndexFunc(c.accesses[first:], func(a Access) bool { return a.Alias == t.source.alias })
	}
	slices.SortStableFunc(c.targets, func(a, b *joinedTarget) int { return place(a) - place(b) })
	var all []exec.Postponed
	for _, t := range c.targets {
		s := t.source
		again := &exec.TableScan{Request: isolation.Scan{Intent: intent}, State: c.State, Table: s.table, Index: s.table.Indexes[0], Slots: s.slots, Row: &s.row, Fields: s.table.Fields}
		all = append(all, exec.Postponed{Present: c.from.present(s), Kept: t.kept, Row: t.row, Write: again.Fetch(&t.row[0])(t.write)})
	}
	c.plan.run = exec.WriteAfter(c.State, rows, all)
}

// present yields the current row unless an outer join has put NULLs in place of a source's.
func (j *join) present(s *source) exec.Source {
	for _, u := range j.units {
		if side := u.optional; side != nil && u.sources&s.bit != 0 {
			return exec.Nest(exec.Filter(expr.Slot(&side.matched[0], value.TypeBool).Eval), side.present(s))
		}
	}
	return exec.One
}
