package session

import (
	"strings"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
)

// An ownView is a view of the schema isola, which is the same under every engine.
type ownView struct {
	// columns lists their names; one that starts with # holds integers, and any other text.
	columns string
	// restricted keeps it for administrators.
	restricted bool
	// rows takes cells as expr.Listing.Fill does.
	rows func(s *Session, add func(cells ...any))
}

// ownViews holds the schema's views by name. Each is added by the file that has its rows.
var ownViews = map[string]ownView{}

// isOwnView tells a name in the schema isola from one in a database of that name, whose tables come first.
func (s *Session) isOwnView(name catalog.Name) bool {
	if name.Database != dialect.OwnSchema {
		return name.Database == dialect.OwnViews
	}
	_, known := ownViews[strings.ToLower(name.Table)]
	return known && s.catalog().Table(name) == nil && s.temporary[name] == nil
}

// isAdministrator reports whether the session may see what others run and the data that they touch.
func (s *Session) isAdministrator() bool {
	const needed = catalog.Process | catalog.Select
	return s.account().On(catalog.Name{})&needed == needed
}

func (s *Session) openOwnView(name string, needs catalog.Privileges) (*expr.View, error) {
	view, known := ownViews[strings.ToLower(name)]
	denied := func() error {
		return sqlerr.TableDenied.New(needs, s.info.Account.User, s.info.Host, dialect.OwnSchema, name)
	}
	switch {
	case !known:
		return nil, sqlerr.UnknownTable.New(dialect.OwnSchema, name)
	case needs != catalog.Select, view.restricted && !s.isAdministrator():
		return nil, denied()
	}
	text, integer := s.front.ViewTypes()
	l := &expr.Listing{}
	for column := range strings.FieldsSeq(view.columns) {
		c := expr.Column{Name: column, Type: text}
		if bare, isNumber := strings.CutPrefix(column, "#"); isNumber {
			c = expr.Column{Name: bare, Type: integer}
		}
		l.Columns = append(l.Columns, c)
	}
	return l.Fill(func(add func(...any)) { view.rows(s, add) }), nil
}
