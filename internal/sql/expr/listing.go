package expr

import (
	"slices"

	"github.com/isola/isola/internal/value"
)

// A Listing is a view that has its columns and awaits its rows.
type Listing struct{ View }

// Fill makes the rows whenever the view is read. A cell is a string, an int, a bool, a value or nil.
func (l *Listing) Fill(rows func(add func(cells ...any))) *View {
	l.Rows = func() (all [][]value.Value, _ error) {
		rows(func(cells ...any) {
			row := make([]value.Value, len(l.Columns))
			for i := range row {
				row[i] = Cell(cells[i])
			}
			all = append(all, row)
		})
		return all, nil
	}
	return &l.View
}

// Cell makes a value of what Fill takes.
func Cell(content any) value.Value {
	switch cell := content.(type) {
	case string:
		return value.String(cell)
	case int:
		return value.Int(int64(cell))
	case bool:
		return value.Bool(cell)
	case value.Value:
		return cell
	}
	return value.Null
}

// PinnedText returns the text that a column must equal, if there is one.
func (v *View) PinnedText(column string) (text string, pinned bool) {
	if eval := v.Pinned[column]; eval != nil {
		if wanted, err := eval(); err == nil && wanted.Kind() == value.KindString { // the condition itself reports an error
			return wanted.Str(), true
		}
	}
	return "", false
}

// Uses reports whether the view has a column that the query may read.
func (v *View) Uses(column string) bool {
	return !v.Unused[column] && slices.ContainsFunc(v.Columns, func(c Column) bool { return c.Name == column })
}
