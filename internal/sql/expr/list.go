package expr

import "github.com/isola/isola/internal/value"

// A List is an expression whose value holds any number of others.
type List struct {
	Expr
	Item  value.Type
	Items func(value.Value) []value.Value
}

// A Lister is a Language that has lists.
type Lister interface {
	// Listed returns a list in which an operand is to be sought.
	Listed(operand, list Expr) (List, error)
}
