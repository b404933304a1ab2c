package syntax

import (
	"slices"

	pg "github.com/sqlc-dev/oliphant/ast"

	"github.com/isola/isola/internal/dialect"
	"github.com/isola/isola/internal/value"
)

// ReadStored returns the grammar's tree of an expression that the catalog keeps.
func ReadStored(text string) (_ *pg.Node, err error) {
	defer recoverRefusal(&err)
	return readExpr(text), nil
}

// WriteStored is the inverse of ReadStored, for any part of its result.
func WriteStored(n *pg.Node) string { return writeExpr(n) }

// ColumnsIn lists the columns in an expression that the catalog keeps, each once.
func ColumnsIn(text string) (names []string) {
	defer recoverRefusal(new(error))
	t := new(translator)
	t.expr(readExpr(text))
	for _, column := range t.columns {
		if !slices.Contains(names, column.Sval) {
			names = append(names, column.Sval)
		}
	}
	return names
}

// ParseType reads a type's name.
func ParseType(host dialect.Host, text string) (_ value.Type, err error) {
	defer recoverRefusal(&err)
	cast := readExpr("NULL::" + text).GetTypeCast()
	if !cast.GetArg().GetAConst().GetIsnull() {
		fail("42601", `invalid type name "%s"`, text)
	}
	return typeOf(cast.TypeName), nil
}
