package plan

import (
	"slices"

	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/exec"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// insertLiterals returns the step that inserts a statement's MoreRows.
func (t *target) insertLiterals(s *ast.Insert, columns []*column, in *exec.Inserter) (_ exec.Step, err error) {
	values := s.MoreRows
	if len(values) == 0 {
		return func() error { return nil }, nil
	}
	in.Rows += len(values) / len(columns)
	if t.Standard { // where a bad literal fails the statement before it has written anything
		values = slices.Clone(values)
		for i, c := range columns {
			if c.Source.Always && !s.Overriding {
				return nil, sqlerr.InsertGenerated.New(c.Name)
			}
			if err := t.convertLiterals(c, values[i:], len(columns)); err != nil {
				return nil, err
			}
		}
	}
	var row []value.Value
	cells := make([]exec.Assignment, len(columns))
	for i, c := range columns {
		cells[i] = exec.Assignment{Column: c.position, Value: func() (value.Value, error) { return row[i], nil }}
	}
	return func() (err error) {
		for row = values; err == nil && len(row) > 0; row = row[len(cells):] {
			err = in.Insert(cells)
		}
		return err
	}, nil
}

// convertLiterals gives every step'th value a column's type. It binds one conversion for each type
// that they have.
func (t *target) convertLiterals(c *column, values []value.Value, step int) (err error) {
	var slot value.Value
	var latest value.Type
	var convert expr.Eval
	known := map[value.Type]expr.Eval{}
	for i := 0; err == nil && i < len(values); i += step {
		if slot = values[i]; slot.IsNull() {
			continue
		}
		if from := t.Language.TypeOf(slot); convert == nil || from != latest {
			if known[from] == nil {
				known[from] = t.assigned(c, expr.Slot(&slot, from)).Value
			}
			if err := t.firstError(nil); err != nil {
				return err
			}
			latest, convert = from, known[from]
		}
		values[i], err = convert()
	}
	return err
}
