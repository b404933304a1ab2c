package expr

import (
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/value"
)

// Compare compares two expressions of comparable kinds.
func Compare(op ast.CompareOp, a, b Expr, c value.Collation) Expr {
	evalA, evalB, nullSafe := a.Eval, b.Eval, op&ast.NullSafe != 0
	return Expr{Type: value.TypeBool, NotNull: nullSafe || a.NotNull && b.NotNull, Eval: func() (value.Value, error) {
		x, err := evalA()
		if err != nil {
			return value.Null, err
		}
		y, err := evalB()
		switch {
		case x.Kind() == value.KindInt && y.Kind() == value.KindInt:
			return value.Int(int64(op) >> (1 + flag(x.Int() > y.Int()) - flag(x.Int() < y.Int())) & 1), err // Holds, with no branch
		case err != nil || !nullSafe && (x.IsNull() || y.IsNull()):
			return value.Null, err
		}
		return value.Bool(op.Holds(value.Compare(x, y, c))), nil
	}}
}

func flag(set bool) uint8 {
	if set {
		return 1
	}
	return 0
}

// Logic is AND or OR of conditions, in three-valued logic. It stops at the first that decides.
func Logic(or bool, terms []Expr) Expr {
	if len(terms) == 1 {
		return terms[0]
	}
	return Expr{Type: value.TypeBool, Eval: func() (value.Value, error) {
		result := value.Bool(!or)
		for i := range terms {
			switch v, err := terms[i].Eval(); {
			case err != nil:
				return value.Null, err
			case v.IsNull():
				result = value.Null
			case v.IsTrue() == or:
				return value.Bool(or), nil
			}
		}
		return result, nil
	}}
}

// Not negates a condition.
func Not(e Expr) Expr {
	return Map(e, value.TypeBool, func(v value.Value) (value.Value, error) { return value.Bool(!v.IsTrue()), nil })
}

// IsNull tests for NULL, or with not for its absence.
func IsNull(e Expr, not bool) Expr {
	return Expr{Type: value.TypeBool, NotNull: true, Eval: func() (value.Value, error) {
		v, err := e.Eval()
		return value.Bool(v.IsNull() != not), err
	}}
}

// Case yields the result of the first condition that holds, or the one result more than there are
// conditions.
func Case(conditions, results []Expr, t value.Type) Expr {
	return Expr{Type: t, Eval: func() (value.Value, error) {
		for i := range conditions {
			if v, err := conditions[i].Eval(); err != nil {
				return value.Null, err
			} else if v.IsTrue() {
				return results[i].Eval()
			}
		}
		return results[len(conditions)].Eval()
	}}
}

// With evaluates e once and then the body, which reads that value as often as it likes.
func With(e Expr, body func(Expr) Expr) Expr {
	if e.Literal != nil || e.Early != nil { // its conversions are computed before there would be a value to hold
		return body(e)
	}
	place, held := new(value.Value), e
	held.Eval, held.Unrounded = Slot(place, e.Type).Eval, nil
	result := body(held)
	rest := result.Eval
	result.Eval = func() (_ value.Value, err error) {
		if *place, err = e.Eval(); err != nil {
			return value.Null, err
		}
		return rest()
	}
	return result
}
