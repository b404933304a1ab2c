// Package ast is the one syntax tree into which each dialect translates its parser's.
//
// It holds only what Isola runs: a translator refuses, by name, any clause that has no place
// here. Trees never change once built, so a prepared statement can be bound many times.
package ast

import "github.com/isola/isola/internal/value"

// An Expr is a scalar expression: a pointer to one of the types in this file.
type Expr interface{ expr() }

type isExpr struct{}

func (*isExpr) expr() {}

// A Literal is a constant.
type Literal struct {
	isExpr
	Value  value.Value
	Type   *value.Type // unless nil, instead of the value's own
	Binary bool        // a string of bytes
	Bits   bool        // written in hexadecimal or binary, and so a number where one is wanted
}

// A Param is a placeholder, or a literal lifted out of the text so that its plan can be reused.
type Param struct {
	isExpr
	Index int
}

// A Column is a column's name with any qualifiers.
type Column struct {
	isExpr
	Database, Table, Name string
}

// A Call applies a function or an operator that the dialect defines, such as "concat" or "+".
type Call struct {
	isExpr
	Name string
	Args []Expr
}

// CompareOp is a set of the orders in which two values may stand.
type CompareOp uint8

// The comparisons.
const (
	Less CompareOp = 1 << iota
	Equal
	Greater
	NullSafe // with Equal: NULL equals NULL

	LessOrEqual    = Less | Equal
	GreaterOrEqual = Greater | Equal
	NotEqual       = Less | Greater
)

// Holds reports whether an order of -1, 0 or 1 satisfies the comparison.
func (op CompareOp) Holds(order int) bool { return op&(1<<(order+1)) != 0 }

// Symbol spells the comparison. One that is null-safe is spelled as one that is not.
func (op CompareOp) Symbol() string {
	return [...]string{"", "<", "=", "<=", ">", "<>", ">=", ""}[op&^NullSafe]
}

// Mirror returns the comparison with its operands exchanged.
func (op CompareOp) Mirror() CompareOp { return op&^NotEqual | op&Less<<2 | op&Greater>>2 }

// Negate returns the comparison that holds for two values when this one does not.
func (op CompareOp) Negate() CompareOp { return op ^ (NotEqual | Equal) }

// A Compare compares two values or two rows.
type Compare struct {
	isExpr
	Op          CompareOp
	Left, Right Expr
}

// A Logic is AND or OR over any number of terms.
type Logic struct {
	isExpr
	Or    bool
	Terms []Expr
}

// A Not negates a condition.
type Not struct {
	isExpr
	Operand Expr
}

// An IsNull is IS NULL or IS NOT NULL.
type IsNull struct {
	isExpr
	Operand Expr
	Not     bool
}

// An In is "Operand IN (List)".
type In struct {
	isExpr
	Operand Expr
	List    []Expr
}

// An Among is "Operand = ANY (List)", where the list is one value, such as an array.
type Among struct {
	isExpr
	Operand, List Expr
}

// A Between is "Operand [NOT] BETWEEN Low AND High".
type Between struct {
	isExpr
	Operand, Low, High Expr
	Not                bool
}

// A Like matches a pattern.
type Like struct {
	isExpr
	Operand, Pattern Expr
	Escape           byte
}

// A Case is CASE, with or without an operand. Else may be nil.
type Case struct {
	isExpr
	Operand    Expr
	When, Then []Expr
	Else       Expr
}

// A Cast converts explicitly. A string type's Length is negative if none was given.
type Cast struct {
	isExpr
	Operand Expr
	Type    value.Type
}

// A Collate sets a string's collation.
type Collate struct {
	isExpr
	Operand   Expr
	Collation value.Collation
}

// A Row is a parenthesized list of two or more values.
type Row struct {
	isExpr
	Values []Expr
}

// A Subquery is a query used as a value or a row.
type Subquery struct {
	isExpr
	Query *Query
}

// A Field is one column of a subquery's row, as in "SET (a, b) = (SELECT …)". All Width of them
// are assigned, one after another.
type Field struct {
	isExpr
	Query        *Query
	Index, Width int
}

// An Exists tests whether a query has a row.
type Exists struct {
	isExpr
	Query *Query
}

// An Any is "Operand Op ANY (Query)". IN and ALL are written with it.
type Any struct {
	isExpr
	Op      CompareOp
	Operand Expr
	Query   *Query
}

// An Aggregate is a call of an aggregate function. COUNT(*) has no arguments.
type Aggregate struct {
	isExpr
	Name      string
	Args      []Expr
	Distinct  bool
	OrderBy   []Order
	Separator string
	Filter    Expr
}

// Scope is which value of a variable is meant.
type Scope uint8

// The scopes.
const (
	ScopeDefault Scope = iota // "@@name", or no keyword before TRANSACTION
	ScopeSession
	ScopeGlobal
	ScopeUser  // "@name"
	ScopeLocal // until the transaction ends
)

// A Variable reads a variable or, with Assign, sets a user variable and yields the value.
type Variable struct {
	isExpr
	Scope  Scope
	Name   string
	Assign Expr
}

// A Default is DEFAULT as a column's new value, or DEFAULT(Column).
type Default struct {
	isExpr
	Column *Column
}

// A Proposed is the value that an INSERT would have given a column, in its ON DUPLICATE clause.
type Proposed struct {
	isExpr
	Column *Column
}
