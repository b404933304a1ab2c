package dump

import (
	"encoding/hex"
	"fmt"
	"strconv"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect/mariadb/definition"
	"github.com/isola/isola/internal/dialect/mariadb/syntax"
	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/value"
)

func writeMariaDB(s *script) {
	s.statement("SET NAMES utf8mb4")
	// Tables may then come in any order, and zeros in dates and keys stay zeros.
	s.statement("SET time_zone = '+00:00', foreign_key_checks = 0, sql_mode = 'NO_AUTO_VALUE_ON_ZERO'")
	current := ""
	use := func(database string) {
		if !s.alone && database != current {
			current = database
			s.statement("USE ", syntax.QuoteName(database))
		}
	}
	var all []*catalog.Table
	for _, d := range s.databases {
		if !s.alone {
			s.statement("\n", definition.Database(d, true))
		}
		tables := s.catalog.Tables(d.Name)
		all = append(all, tables...)
		for _, t := range only(tables, (*catalog.Table).IsBase) {
			use(d.Name)
			create, err := definition.Table(t)
			s.fail(err)
			s.statement("\n", create)
			s.inserts(t, t.Name.Table, given(t), syntax.QuoteName, appendMariaDB)
		}
	}
	for _, t := range views(all) {
		for _, source := range t.View.Sources {
			if s.catalog.Table(source.Name) == nil && s.catalog.Database(source.Name.Database) != nil {
				s.fail(fmt.Errorf("view %q reads %q, which is gone, so no server would load it; drop the view", t.Name.Table, source.Name.Table))
			}
			for _, c := range source.Columns {
				if read := s.catalog.Table(source.Name); c.Used && read != nil && read.Column(c.Name) < 0 {
					s.fail(fmt.Errorf("view %q reads the column %q, which is gone, so no server would load it; drop the view", t.Name.Table, c.Name))
				}
			}
		}
		if t.View.Definer.User == engine.MariaDB.Superuser { // whose host differs from server to server
			t = t.Clone()
			t.View.Definer = catalog.AccountID{}
		}
		use(t.Name.Database)
		s.statement("\n", definition.View(s.catalog, t), "\n") // its query may end in a comment
	}
	s.statement("\nSET time_zone = DEFAULT, foreign_key_checks = DEFAULT, sql_mode = DEFAULT")
}

func appendMariaDB(b []byte, v value.Value, t *value.Type) []byte {
	switch kind := v.Kind(); {
	case v.IsNull():
		return append(b, "NULL"...)
	case kind == value.KindFloat: // with all its digits, where a FLOAT shows six
		return strconv.AppendFloat(b, v.Float(), 'e', -1, 64)
	case kind.IsNumber():
		return v.AppendText(b)
	case kind == value.KindString && t.Collation == value.Binary:
		return append(hex.AppendEncode(append(b, "X'"...), []byte(v.Str())), '\'')
	}
	return append(b, syntax.QuoteString(v.String())...)
}
