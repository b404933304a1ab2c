package sqlite

import (
	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/sqlerr"
)

// These tell which of a condition's arguments are folded names: of tables that SQLite spells as
// they were declared, and of those that it spells as the statement does.
var (
	declaredNames = map[sqlerr.Condition][]int{sqlerr.NullViolation: {1}, sqlerr.UniqueFailed: {0}, sqlerr.ReferenceMismatch: {0, 1}}
	writtenNames  = map[sqlerr.Condition]int{
		sqlerr.UnknownTable: 1, sqlerr.UnknownQualifier: 0, sqlerr.HiddenTable: 0, sqlerr.UnknownQualifiedColumn: 0,
		sqlerr.UnknownTargetColumn: 1, sqlerr.DuplicateAlias: 0, sqlerr.TableExists: 0, sqlerr.DropNoTable: 0,
	}
)

// spelling returns a table's name as it was declared.
func (f *front) spelling(folded string) string {
	if t, err := f.Host.Table(catalog.Name{Table: folded}); err == nil {
		return t.Spelling
	}
	return folded
}

// Respell implements dialect.Speller.
func (f *front) Respell(err error) {
	condition, args, _ := sqlerr.Split(err)
	respell := func(i int, spell func(string) string) {
		if i < len(args) {
			if name, ok := args[i].(string); ok {
				args[i] = spell(name)
			}
		}
	}
	for _, i := range declaredNames[condition] {
		respell(i, f.spelling)
	}
	if i, ok := writtenNames[condition]; ok {
		respell(i, f.Written)
	}
}
