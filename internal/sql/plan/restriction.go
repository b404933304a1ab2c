package plan

import (
	"cmp"

	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/exec"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

// A shape says how much of a key part a restriction leaves, from the most.
type shape uint8

const (
	unbounded shape = iota
	nearlyAll       // <> or IS NOT NULL
	oneSided
	between
	points
	point
)

// A restriction is what a true condition implies about columns, in a form that an index can use.
// It is a bound on one column, a gate, or the union or intersection of others; nil implies nothing.
type restriction struct {
	column *column
	needs  sourceSet // whose rows the bound is computed from
	shape  shape
	isNull bool // the point may be NULL, which a unique index can repeat
	bounds func(exec.KeyPart) exec.Bounds
	equals expr.Eval // the point, if it is the same throughout an execution

	terms []*restriction
	union bool
	over  exec.Source // if not nil, the union is over its rows too
}

// gate is for a condition that holds for all rows or for none, as in "? IS NULL OR id = ?". It has
// bounds, but no column.
func gate(condition expr.Eval) *restriction {
	return &restriction{bounds: func(exec.KeyPart) exec.Bounds { return exec.AllIf(condition) }}
}

// restrict bounds the subject by a probe, if it is a column whose keys sort as type t does.
func restrict(subject, probe term, t value.Type, s shape, bounds func(exec.KeyPart) exec.Bounds) *restriction {
	c := subject.column
	if c == nil || probe.Volatile {
		return nil
	}
	switch kind := c.Type.Kind; {
	case (c.Type.Name == value.NameInstant) != (t.Name == value.NameInstant):
		return nil
	case c.Type.Members != "" && s != point: // it is compared as text, and indexed by position
		return nil
	case t.Affinity.IsNumeric() && !c.Type.Affinity.IsNumeric():
		return nil
	case kind.IsNumber() && t.Kind.IsNumber():
	case kind == value.KindDate && t.Kind == value.KindDateTime:
	case kind != t.Kind || c.Type.Collation != t.Collation:
		return nil
	}
	return &restriction{column: c, needs: probe.sources(), shape: s, bounds: bounds}
}

// restrictCompare is for "subject op probe", where converted is the probe in the comparison's type.
func (p *planner) restrictCompare(subject term, op ast.CompareOp, probe term, converted expr.Expr, t value.Type) *restriction {
	s := oneSided
	switch op & ast.NotEqual {
	case 0:
		s = point
	case ast.NotEqual:
		s = nearlyAll
	}
	r := restrict(subject, probe, t, s, func(part exec.KeyPart) exec.Bounds {
		if subject.column.zoned() {
			return part.Compare(op, rezone(p.State, converted, true).Eval)
		}
		return part.Compare(op, converted.Eval)
	})
	if r != nil {
		if r.isNull = op&ast.NullSafe != 0; op == ast.Equal && !probe.varies {
			r.equals = converted.Eval
		}
	}
	return r
}

func restrictNull(subject term, not bool) *restriction {
	r := restrict(subject, term{}, subject.Type, point, func(p exec.KeyPart) exec.Bounds { return p.IsNull(not) })
	if r != nil {
		if r.isNull = true; not {
			r.shape = nearlyAll
		}
	}
	return r
}

// on reduces a restriction to a bound on one column that can be computed from the sources
// available, or to nil.
func (r *restriction) on(c *column, available sourceSet) *restriction {
	if r = r.reduce(c, available); r == nil || r.column == nil {
		return nil
	}
	return r
}

// reduce is on, but may return a gate.
func (r *restriction) reduce(c *column, available sourceSet) *restriction {
	if r == nil || r.column != nil && (r.column != c || r.needs&^available != 0) {
		return nil
	}
	if r.bounds != nil {
		return r
	}
	var usable []*restriction
	for _, t := range r.terms {
		if t = t.reduce(c, available); t != nil {
			usable = append(usable, t)
		} else if r.union {
			return nil
		}
	}
	switch {
	case len(usable) == 0:
		return nil
	case len(usable) == 1 && r.over == nil:
		return usable[0]
	case r.union:
		return union(usable, r.over)
	}
	return intersection(usable)
}

func union(terms []*restriction, over exec.Source) *restriction {
	u := &restriction{}
	for _, t := range terms {
		if t.column == nil {
			continue
		}
		if u.column == nil {
			u.column, u.shape = t.column, points
		}
		u.shape, u.needs = min(u.shape, t.shape), u.needs|t.needs
	}
	if over == nil {
		over = exec.One
	}
	u.bounds = func(p exec.KeyPart) exec.Bounds {
		each := make([]exec.Bounds, len(terms))
		for i, t := range terms {
			each[i] = t.bounds(p)
		}
		return exec.Union(over, each)
	}
	return u
}

func intersection(terms []*restriction) *restriction {
	both := *terms[0]
	for _, t := range terms[1:] {
		if both.shape == oneSided && t.shape == oneSided {
			both.shape = between
		}
		both.column = cmp.Or(both.column, t.column)
		both.shape, both.needs, both.isNull = max(both.shape, t.shape), both.needs|t.needs, both.isNull || t.isNull
	}
	both.bounds = func(p exec.KeyPart) exec.Bounds {
		bounds := terms[0].bounds(p)
		for _, t := range terms[1:] {
			bounds = exec.Intersect(bounds, t.bounds(p))
		}
		return bounds
	}
	return &both
}
