package exec

import (
	"errors"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// An Assignment gives a column a value.
type Assignment struct {
	Column int
	Value  expr.Eval
}

// A Check is a compiled CHECK constraint.
type Check struct {
	Name      string
	Condition expr.Eval
}

// A RowBuilder makes rows that fit a table's columns and checks.
type RowBuilder struct {
	State *expr.State
	Table *catalog.Table
	// Values is the row being built. The checks and the columns' defaults read it.
	Values []value.Value
	Stores []expr.Store
	Checks []Check
	// Generated computes the generated columns.
	Generated []Assignment
	// Lenient lets a NULL for a NOT NULL column become the type's zero, unless warnings are errors.
	Lenient bool
	// Describe, unless nil, words the row for the error of a constraint that it breaks.
	Describe func() string
}

// Set stores a value in a column.
func (b *RowBuilder) Set(column int, v value.Value) (err error) {
	if !v.IsNull() {
		v, err = b.Stores[column](v)
	}
	b.Values[column] = v
	return err
}

// Assign evaluates and stores assignments from left to right, each seeing those before it.
func (b *RowBuilder) Assign(assignments []Assignment) error {
	for _, a := range assignments {
		v, err := a.Value()
		if err == nil {
			err = b.Set(a.Column, v)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Generate computes the generated columns from the others.
func (b *RowBuilder) Generate() error { return b.Assign(b.Generated) }

// Validate generates columns and applies NOT NULL and CHECK. The column at pending, if any, has yet to be generated.
func (b *RowBuilder) Validate(pending int) error {
	if err := b.Generate(); err != nil {
		return err
	}
	for i, c := range b.Table.Columns {
		if c.NotNull && b.Values[i].IsNull() && i != pending {
			if err := b.broken(sqlerr.NullViolation, c.Name); !b.Lenient || b.State.Warn(err) != nil {
				return err
			}
			b.Values[i] = c.Type.Zero()
		}
	}
	return b.check()
}

func (b *RowBuilder) check() error {
	for _, check := range b.Checks {
		if v, err := check.Condition(); err != nil {
			return err
		} else if !v.IsNull() && !v.IsTrue() {
			return b.broken(sqlerr.CheckViolation, check.Name, b.Table.Name.Database, b.Table.Name.Table)
		}
	}
	return nil
}

func (b *RowBuilder) broken(c sqlerr.Condition, args ...any) error {
	if b.Describe != nil {
		args = append(args, b.Table.Name.Table, b.Describe())
	}
	return c.New(args...)
}

// Changes is what a statement that writes reports.
type Changes struct {
	// Affected counts the rows changed, and Found also those that already had the new values.
	Affected, Found uint64
	// Records counts the rows offered or matched, and Duplicates those of them that collided.
	Records, Duplicates uint64
	// Generated is the first AUTO_INCREMENT value generated and stored; LastKey is that column's
	// value in the last row.
	Generated, LastKey uint64
	// Keyed is set, where rows have IDs, if LastKey holds one.
	Keyed bool
}

func (c *Changes) count(rows uint64) { c.Affected, c.Found = c.Affected+rows, c.Found+rows }

// attempt writes one row. With ignore, a broken constraint undoes that row alone and is a warning.
func attempt(state *expr.State, ignore bool, write Step) error {
	if !ignore {
		return write()
	}
	before := state.Txn.Savepoint()
	err := write()
	for _, tolerated := range []error{sqlerr.DuplicateKey, sqlerr.CheckViolation, sqlerr.NoParentRow, sqlerr.RowIsReferenced} {
		if errors.Is(err, tolerated) {
			state.Txn.RollbackTo(before)
			state.Record(expr.Caution, err)
			return nil
		}
	}
	return err
}
