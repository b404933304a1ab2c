package mariadb

import (
	"strings"

	"github.com/isola/isola/internal/dialect/mariadb/function"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

// An adder takes the cells of one row, as expr.Listing.Fill describes them.
type adder = func(cells ...any)

// list starts a report with the named columns; a name that starts with # holds integers, and one
// that starts with @ times.
func list(columns ...string) *expr.Listing {
	l := &expr.Listing{}
	for _, name := range columns {
		c := expr.Column{Name: name, Type: function.Text}
		if bare, isNumber := strings.CutPrefix(name, "#"); isNumber {
			c = expr.Column{Name: bare, Type: value.TypeInt}
		} else if bare, isTime := strings.CutPrefix(name, "@"); isTime {
			c = expr.Column{Name: bare, Type: value.TypeDateTime}
		}
		l.Columns = append(l.Columns, c)
	}
	return l
}

// listOf is list for names that are separated by spaces.
func listOf(columns string) *expr.Listing { return list(strings.Fields(columns)...) }

// fallible fills a listing from a function that may fail.
func fallible(l *expr.Listing, rows func(adder) error) *expr.View {
	var err error
	view := l.Fill(func(add adder) { err = rows(add) })
	collect := view.Rows
	view.Rows = func() ([][]value.Value, error) {
		all, _ := collect()
		return all, err
	}
	return view
}

// oneRow fills a listing with the cells.
func oneRow(l *expr.Listing, cells ...any) *expr.View {
	return l.Fill(func(add adder) { add(cells...) })
}

func (*front) ViewTypes() (text, integer value.Type) { return function.Text, value.TypeInt }

// orNull returns a string or a number, or nil if it is empty or zero.
func orNull[T string | int](cell T) any {
	var zero T
	return pick[any](cell == zero, nil, cell)
}

func pick[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

func yesNo(condition bool) string { return pick(condition, "YES", "NO") }
