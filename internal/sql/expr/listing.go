package expr

import "github.com/isola/isola/internal/value"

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
