package plan

import (
	"slices"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/exec"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

func readsTable(node any, name string, exact bool) bool {
	return ast.Contains(node, func(t *ast.Table) bool { return t.Name.Database == "" && sameName(t.Name.Table, name, exact) })
}

// splitRecursion divides a chain of unions into the operands that read the entry, which come last, and the seed.
func (p *planner) splitRecursion(entry ast.CommonTable) (seed *ast.Query, rounds []*ast.Query, distinct bool, err error) {
	whole, isQuery := entry.Body.(*ast.Query)
	switch {
	case !isQuery || whole.Set == nil || whole.Set.Op != ast.Union:
		return nil, nil, false, sqlerr.RecursionWithoutUnion.New(entry.Name)
	case whole.OrderBy != nil || p.strict() && (whole.Limit != nil || whole.Offset != nil):
		return nil, nil, false, sqlerr.NotSupported.New("ORDER BY or LIMIT in a recursive query")
	}
	for seed = whole; seed.Set != nil && seed.Set.Op == ast.Union && readsTable(seed.Set.Right, entry.Name, p.strict()); seed = seed.Set.Left {
		if seed != whole && (p.strict() || seed.With != nil || seed.Limit != nil) {
			break
		}
		rounds, distinct = slices.Insert(rounds, 0, seed.Set.Right), distinct || !seed.Set.All
	}
	if readsTable(seed, entry.Name, p.strict()) {
		err = sqlerr.RecursionWithoutSeed.New(entry.Name)
	}
	return seed, rounds, distinct, err
}

// recursive binds an entry of WITH that reads itself. Its seed decides its columns' types.
func (p *planner) recursive(entry ast.CommonTable, outer *block) (*commonTable, error) {
	seedText, roundTexts, distinct, err := p.splitRecursion(entry)
	if err != nil {
		return nil, err
	}
	whole := entry.Body.(*ast.Query)
	leave, err := p.with(whole.With, outer)
	if err != nil {
		return nil, err
	}
	defer leave()
	seed, err := p.query(seedText, outer)
	if err != nil {
		return nil, err
	}
	r := &exec.Recursion{State: p.State, Row: make([]value.Value, len(seed.row)), Columns: seed.outputs(), Distinct: distinct}
	c := &commonTable{name: entry.Name, outer: outer, varies: seed.correlated}
	for i, column := range seed.columns {
		c.columns = append(c.columns, expr.Column{Name: column.Name, Type: r.Columns[i].Type})
	}
	if c.columns, err = p.renamedCommon(c.columns, entry); err != nil {
		return nil, err
	}
	working := &commonTable{name: c.name, columns: c.columns, outer: outer, varies: true, working: true, read: r.Working}
	p.common = append(p.common, working)
	rounds := exec.Values(nil, nil)
	for _, text := range roundTexts {
		before := p.outerUses(outer)
		round, err := p.round(text, working, r)
		if err != nil {
			return nil, err
		}
		rounds, c.varies = exec.Append(rounds, round), c.varies || p.outerUses(outer) > before
	}
	r.Wire(exec.Nest(seed.source, exec.Project(r.Columns, r.Row)), rounds)
	start := r.Start
	if !c.varies {
		start = expr.Once(p.State, start)
	}
	c.read = func(slots []value.Value) exec.Source { return r.Read(start, slots) }
	if whole.Limit != nil {
		window, err := p.newBlock(outer).window(whole.Limit, whole.Offset)
		c.read = func(slots []value.Value) exec.Source { return exec.Limit(r.Read(start, slots), window) }
		return c, err
	}
	return c, nil
}

// outerUses grows whenever something in a block, or around it, is referred to.
func (*planner) outerUses(b *block) int {
	if b == nil {
		return 0
	}
	return len(b.refs) + b.outerRefs
}

// round plans an operand that reads the previous round's rows.
func (p *planner) round(text *ast.Query, working *commonTable, r *exec.Recursion) (exec.Source, error) {
	working.readers = nil
	s, err := p.bindQuery(text, working.outer)
	switch {
	case err != nil:
		return nil, err
	case len(s.columns) != len(r.Row) && p.Standard:
		return nil, sqlerr.UnevenSets.New("UNION")
	case len(s.columns) != len(r.Row):
		return nil, sqlerr.SetColumns
	case len(working.readers) != 1 || working.readers[0].optional:
		return nil, sqlerr.RecursionRestricted.New(working.name)
	case len(s.groups.Aggregations) > 0:
		return nil, sqlerr.RecursionAggregates.New(working.name)
	}
	planned := s.finish()
	outputs := planned.outputs()
	for i, first := range r.Columns {
		p.State.Construct = "UNION"
		if p.strict() {
			if t := p.Language.Common(first, outputs[i]); t.Kind != first.Type.Kind || t.Kind == value.KindInt && t.Size != first.Type.Size {
				return nil, sqlerr.RecursionType.New(working.name, i+1)
			}
		}
		outputs[i] = p.Language.Convert(outputs[i], first.Type)
	}
	return exec.Nest(planned.source, exec.Project(outputs, r.Row)), nil
}

func (p *planner) commonTable(name catalog.Name) *commonTable {
	for _, c := range slices.Backward(p.common) {
		if name.Database == "" && sameName(name.Table, c.name, p.strict()) {
			return c
		}
	}
	return nil
}
