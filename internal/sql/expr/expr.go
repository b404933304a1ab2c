// Package expr is the compiled form of expressions, and what a dialect must supply to build it.
//
// An expression is a closure over the slots that it reads. Names and types are settled when it is
// built, so evaluating it looks nothing up. A plan and its closures belong to one session.
package expr

import (
	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/value"
)

// An Eval computes a value: NULL, or one of its expression's kind.
type Eval func() (value.Value, error)

// Rank says whose collation wins when two strings meet.
type Rank uint8

// The ranks, from the weakest.
const (
	RankLiteral Rank = iota
	RankColumn
	RankExplicit
)

// An Expr is a typed expression.
type Expr struct {
	Eval Eval
	// Unrounded, unless nil, gives a quotient with more digits than its type shows.
	Unrounded Eval
	Type      value.Type
	Rank      Rank
	NotNull   bool
	// Literal is the value, if it is the same in every execution.
	Literal *value.Value
	// Bits marks a literal string that is a number where one is wanted.
	Bits bool
	// IsJSON, unless nil, reports whether the latest value is a JSON document. A subquery does not pass it on.
	IsJSON func() bool
	// Volatile marks a call that has an effect, or another result each time.
	Volatile bool
	// Infer, unless nil, must be told the type that a parameter of no declared type is used as.
	Infer func(value.Type)
	// Early, unless nil, marks a literal of no type that was lifted out of the text. It has a
	// conversion of it made once, as each execution starts, so that a bad one fails even unused.
	Early func(Eval) Eval
}

// Slot returns an expression that reads a place.
func Slot(place *value.Value, t value.Type) Expr {
	return Expr{Type: t, Eval: func() (value.Value, error) { return *place, nil }}
}

// Constant returns an expression for a fixed value.
func Constant(v value.Value, t value.Type) Expr {
	e := Slot(&v, t)
	e.Literal, e.NotNull = &v, !v.IsNull()
	return e
}

// Map returns f of e, or NULL where e is.
func Map(e Expr, t value.Type, f func(value.Value) (value.Value, error)) Expr {
	eval := e.Eval
	return Expr{Type: t, Rank: e.Rank, Eval: func() (value.Value, error) {
		v, err := eval()
		if err != nil || v.IsNull() {
			return value.Null, err
		}
		return f(v)
	}}
}

// Map2 returns f of a and b, or NULL where either is.
func Map2(a, b Expr, t value.Type, f func(a, b value.Value) (value.Value, error)) Expr {
	evalA, evalB := a.Eval, b.Eval
	return Expr{Type: t, Eval: func() (value.Value, error) {
		x, err := evalA()
		if err != nil || x.IsNull() {
			return value.Null, err
		}
		y, err := evalB()
		if err != nil || y.IsNull() {
			return value.Null, err
		}
		return f(x, y)
	}}
}

// MapAll returns f of all the arguments, or NULL where any is. f must not keep its slice.
func MapAll(args []Expr, t value.Type, f func([]value.Value) (value.Value, error)) Expr {
	values := make([]value.Value, len(args))
	return Expr{Type: t, Eval: func() (_ value.Value, err error) {
		for i := range args {
			if values[i], err = args[i].Eval(); err != nil || values[i].IsNull() {
				return value.Null, err
			}
		}
		return f(values)
	}}
}

// EvalAll evaluates expressions into a row.
func EvalAll(exprs []Expr, row []value.Value) (err error) {
	for i := range exprs {
		if row[i], err = exprs[i].Eval(); err != nil {
			return err
		}
	}
	return nil
}

// ConvertAll gives each of exprs one type, by a dialect's conversion.
func ConvertAll(convert func(Expr, value.Type) Expr, exprs []Expr, to value.Type) []Expr {
	converted := make([]Expr, len(exprs))
	for i, e := range exprs {
		converted[i] = convert(e, to)
	}
	return converted
}

// A Store turns a value that is not NULL into one that a column can hold, or fails.
type Store func(value.Value) (value.Value, error)

// A Language is a dialect's coercions and functions, for one session.
type Language interface {
	Traits() Traits
	// TypeOf returns the type of a literal or a parameter.
	TypeOf(v value.Value) value.Type
	// Compared returns the type in which values are compared with one another.
	Compared(operands ...Expr) value.Type
	// Common returns the type of a result that may be any of several, as in CASE and UNION.
	Common(results ...Expr) value.Type
	// Convert changes an expression's kind implicitly, and Cast as CAST does.
	Convert(e Expr, to value.Type) Expr
	Cast(e Expr, to value.Type) Expr
	// Comparand converts an operand to the type that Compared has chosen.
	Comparand(e Expr, to value.Type) Expr
	// Condition turns an expression into 1, 0 or NULL.
	Condition(e Expr) Expr
	// Assigned converts an expression for a column, as far as that depends on the expression's type.
	Assigned(e Expr, to *catalog.Column) Expr
	// Storer returns how values get into a column.
	Storer(t *catalog.Table, c *catalog.Column) Store

	Call(name string, args []Expr) (Expr, error)
	Aggregate(call *ast.Aggregate, args []Expr) (Aggregate, error)
	// Variable reads a variable or, given assign, sets it.
	Variable(v *ast.Variable, assign *Expr) (Expr, error)

	// ParseExpr reads an expression that the catalog keeps as text.
	ParseExpr(text string) (ast.Expr, error)
	// RenameColumn returns such a text with one column's name replaced.
	RenameColumn(text, from, to string) string
	// DescribeForeignKey words a foreign key for an error message.
	DescribeForeignKey(child *catalog.Table, fk catalog.ForeignKey) string
}

// A Column describes one column of a result.
type Column struct {
	Name    string
	Type    value.Type
	NotNull bool
	// Alias, Table and Source are set if it is a column of a table.
	Alias  string
	Table  *catalog.Table
	Source *catalog.Column
}

// A View is a table whose rows are computed, such as one of information_schema.
type View struct {
	Columns []Column
	Rows    func() ([][]value.Value, error)
	// Pinned gives, for some columns by name, the one value that the query's conditions let through,
	// and Unused names those that it never reads. The planner sets both, and Rows may save work by them.
	Pinned map[string]Eval
	Unused map[string]bool
}

// An EnumFollower is a Language that has enum types.
type EnumFollower interface {
	// FollowEnum returns a table or a view whose SQL uses an enum's new name and labels, or nil
	// if it needs no change.
	FollowEnum(c *catalog.Catalog, t *catalog.Table, was, now catalog.Enum) *catalog.Table
}
