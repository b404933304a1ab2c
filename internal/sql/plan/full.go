package plan

import (
	"slices"

	"github.com/isola/isola/internal/sql/exec"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

// bindFull makes one unit of a full join. Its own source holds the columns that USING merges,
// each of which is the first of a pair that is not NULL.
func (b *block) bindFull(left, right *join, on []term, pairs [][2]*column) (*join, error) {
	for _, side := range []*join{left, right} {
		if err := b.makeOptional(side); err != nil {
			return nil, err
		}
	}
	var columns []expr.Column
	var merged []expr.Expr
	for _, pair := range pairs {
		both := []expr.Expr{b.use(pair[0]).Expr, b.use(pair[1]).Expr}
		t := b.unify(both, "JOIN/USING")
		columns, merged = append(columns, expr.Column{Name: pair[0].Name, Type: t}), append(merged, expr.Coalesce(both, t))
	}
	s := b.newSource("", columns, make([]value.Value, len(columns)))
	s.leads, s.plan = true, func(available sourceSet) exec.Source {
		full := &exec.FullJoin{State: b.State, Left: b.planSide(left, available), Right: b.planSide(right, available), On: allOf(on)}
		full.Left.Keys, full.Right.Keys = keysBetween(left.sourceSet(), right.sourceSet(), on)
		return exec.Nest(full.Source, exec.Project(merged, s.slots))
	}
	j, err := b.addSource(s)
	if err != nil {
		return nil, err
	}
	j.scope = scope{append(slices.Clip(b.sources), s), slices.Concat(s.columns, b.visible[len(pairs):])}
	j.units[0].sources, j.units[0].needs = j.sourceSet(), left.needs()|right.needs()
	return j, nil
}

func (b *block) planSide(j *join, available sourceSet) (side exec.JoinSide) {
	side.Rows, _ = b.planJoin(j, available, nil)
	for _, s := range j.sources {
		for _, c := range s.columns {
			if c.used {
				side.Places = append(side.Places, c.slot())
			}
		}
	}
	return side
}

// keysBetween returns the terms of two sides that the conditions equate.
func keysBetween(left, right sourceSet, on []term) (leftKeys, rightKeys []expr.Expr) {
	within := func(t *term, side sourceSet) bool { return !t.Volatile && t.sources()&^side == 0 }
	for _, t := range on {
		for _, e := range t.equalities {
			for i := range e {
				if within(e[i], left) && within(e[1-i], right) {
					leftKeys, rightKeys = append(leftKeys, e[i].Expr), append(rightKeys, e[1-i].Expr)
				}
			}
		}
	}
	return leftKeys, rightKeys
}
