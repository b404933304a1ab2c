package plan

import (
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// bindField relies on assignments being bound and evaluated in order: the first field of a
// subquery runs it, and the others read the row that it found.
func (b *block) bindField(e *ast.Field) (term, error) {
	if e.Index > 0 {
		return b.fields[e.Index], nil
	}
	r, t, err := b.subquery(e.Query)
	if err != nil {
		return term{}, err
	}
	if len(r.columns) != e.Width {
		return term{}, sqlerr.FieldCount
	}
	load, row := b.firstRows(r, t, 2), make([]value.Value, e.Width)
	b.fields = make([]term, e.Width)
	for i, output := range r.outputs() {
		b.fields[i] = term{Expr: expr.Slot(&row[i], output.Type), varies: true}
	}
	b.fields[0].Eval = func() (value.Value, error) {
		rows, err := load()
		if clear(row); len(rows) > 1 {
			return value.Null, sqlerr.SubqueryRows
		} else if len(rows) == 1 {
			copy(row, rows[0])
		}
		return row[0], err
	}
	return b.fields[0], nil
}
