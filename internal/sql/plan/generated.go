package plan

import (
	"reflect"
	"slices"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/exec"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// generators binds the generated columns of the row being built. Those of indexes come last, since
// they may read the others.
func (t *target) generators() (all []exec.Assignment, err error) {
	table := t.source.table
	for _, hidden := range [...]bool{false, true} {
		for i, c := range table.Columns {
			if c.Generated == "" || c.Hidden != hidden {
				continue
			}
			v, err := t.bindDefinition(t.built, c.Generated, "GENERATED ALWAYS AS")
			if err != nil {
				return nil, err
			}
			a := exec.Assignment{Column: i, Value: v.Eval}
			if !hidden {
				a.Value = t.Language.Assigned(v.Expr, c).Eval
			} else if a.Value, err = t.indexed(i, v.Eval); err != nil {
				return nil, err
			}
			all = append(all, a)
		}
	}
	return all, nil
}

// indexed makes an index's expression NULL for the rows that the index leaves out.
func (t *target) indexed(column int, eval expr.Eval) (expr.Eval, error) {
	for _, ix := range t.source.table.Indexes {
		switch {
		case !slices.ContainsFunc(ix.Parts, func(p catalog.Part) bool { return p.Column == column }):
		case ix.Method != "":
			return expr.Constant(value.Null, value.Type{}).Eval, nil
		case ix.Where != "":
			predicate, err := t.bindDefinition(t.built, ix.Where, "WHERE")
			if err != nil {
				return nil, err
			}
			holds := t.condition(predicate, "WHERE").Eval
			return func() (value.Value, error) {
				if v, err := holds(); err != nil || !v.IsTrue() {
					return value.Null, err
				}
				return eval()
			}, nil
		}
	}
	return eval, nil
}

// givenToGenerated deals with a value for a generated column, where that is no error in itself.
func (p *planner) givenToGenerated(c *column, e expr.Expr) exec.Assignment {
	return exec.Assignment{Column: c.position, Value: func() (value.Value, error) {
		if v, err := e.Eval(); err != nil || v.IsNull() {
			return value.Null, err
		}
		return value.Null, p.State.Warn(sqlerr.GeneratedIgnored.New(c.Name, c.source.table.Name.Table))
	}}
}

// infers reports whether ON CONFLICT's expressions and predicate are those of an index.
func (t *target) infers(clause *ast.OnConflict, ix *catalog.Index) bool {
	same := func(a, b string) bool {
		x, _ := t.Language.ParseExpr(a)
		y, _ := t.Language.ParseExpr(b)
		return reflect.DeepEqual(x, y)
	}
	var texts []string
	for _, p := range ix.DeclaredParts() {
		if c := t.source.table.Columns[p.Column]; c.Indexed() {
			texts = append(texts, c.Generated)
		}
	}
	covers := func(all, some []string) bool {
		return !slices.ContainsFunc(some, func(a string) bool { return !slices.ContainsFunc(all, func(b string) bool { return same(a, b) }) })
	}
	return covers(texts, clause.Exprs) && covers(clause.Exprs, texts) && (ix.Where == "" || clause.Predicate != "" && same(ix.Where, clause.Predicate))
}

func (c *column) generated() bool { return c.source.table != nil && c.Source.Generated != "" }
