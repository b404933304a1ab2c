package plan

import (
	"slices"

	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

// Fits reports whether the plan was bound for parameters like these, and for tables of their present sizes.
func (p *Plan) Fits(params []value.Value, traced bool) bool {
	if p.traced != nil && *p.traced != traced {
		return false
	}
	for i := p.declared; i < len(params); i++ {
		switch v, t := params[i], &p.types[i]; {
		case v.IsNull():
		case p.typeOf != nil:
			if p.typeOf(v) != *t {
				return false
			}
		case v.Kind() != t.Kind || v.Scale() != t.Scale && t.Kind != value.KindFloat:
			return false
		}
	}
	return !slices.ContainsFunc(p.measured, func(s *source) bool { return sizeOf(s.table) != s.size })
}

func isUnknown(t value.Type) bool { return t.Name == value.NameUnknown }

// declare gives the parameters their places and types.
func (p *planner) declare(params []value.Value) {
	plan := p.plan
	plan.declared, plan.types = len(p.Params), slices.Clone(p.Params)
	for i := plan.declared; i < len(params); i++ {
		plan.types = append(plan.types, p.Language.TypeOf(params[i]))
	}
	if plan.params = make([]value.Value, len(plan.types)); p.Standard {
		plan.typeOf = p.Language.TypeOf
	}
}

// param returns a parameter. Its first use decides its type, if it is declared without one.
func (p *planner) param(i int) expr.Expr {
	t := &p.plan.types[i]
	e := expr.Slot(&p.plan.params[i], *t)
	if i < len(p.Params) && isUnknown(*t) {
		e.Infer = func(as value.Type) {
			if isUnknown(*t) && as.Kind != value.KindNull {
				*t = unconstrained(as)
			}
		}
	} else if isUnknown(*t) {
		e.Early = p.early
	}
	return e
}

func (p *planner) early(eval expr.Eval) expr.Eval {
	var v value.Value
	p.plan.early = append(p.plan.early, func() (err error) {
		v, err = eval()
		return err
	})
	return func() (value.Value, error) { return v, nil }
}

// unconstrained drops a type's limits on length and scale, which are for the place that a value goes to.
func unconstrained(t value.Type) value.Type {
	switch t.Kind {
	case value.KindDecimal:
		t.Length, t.Scale = 0, value.AnyScale
	case value.KindString:
		t.Length = 0
	}
	return t
}

func (p *planner) settleParams() {
	for i := range p.Params {
		if p.Params[i] = p.plan.types[i]; isUnknown(p.Params[i]) {
			p.Params[i] = p.textType()
		}
	}
}

// inferred tells an expression the type that it is used as.
func inferred(e expr.Expr, as value.Type) expr.Expr {
	if e.Infer != nil {
		e.Infer(as)
	}
	return e
}
