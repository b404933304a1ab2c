package expr

import "github.com/isola/isola/internal/value"

// A Generator is a function that returns rows, applied to its arguments.
type Generator struct {
	// Columns has one without a name if the rows are plain values.
	Columns []Column
	Args    []Expr
	// Rows yields each row, and stops at yield's error. It is not called if an argument is NULL.
	Rows func(args []value.Value, yield func(row ...value.Value) error) error
	// Packed, unless nil, is the function outside FROM, where each of its rows is one value.
	Packed *Generator
}

// A Generating Language has functions that return rows.
type Generating interface {
	// Generator returns nil for any other function.
	Generator(name string, args []Expr) (*Generator, error)
}
