package syntax

import (
	"strings"

	tree "github.com/sqlc-dev/meyer/ast"
	"github.com/sqlc-dev/meyer/parser"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/value"
)

var affinityNames = map[value.Affinity]string{
	value.IntegerAffinity: " INT", value.TextAffinity: " TEXT", value.RealAffinity: " REAL", value.NumericAffinity: " NUM",
}

// createTableAs writes out the definition that SQLite would keep, and reads that.
func (t *translator) createTableAs(s *tree.CreateTableStmt) ast.Statement {
	return &ast.CreateTableAs{Query: t.query(s.Select), Define: func(columns []catalog.Column) (*ast.CreateTable, []string, error) {
		var parts []string
		for _, c := range columns {
			parts = append(parts, Quote(c.Name)+affinityNames[c.Type.Affinity])
		}
		written := &translator{text: "CREATE TABLE " + Quote(s.Name.Name.Name) + "(" + strings.Join(parts, ",") + ")"}
		parsed, err := parser.ParseStatement(written.text)
		if err != nil {
			return nil, nil, reword(err)
		}
		definition := parsed.(*tree.CreateTableStmt)
		definition.Temp, definition.IfNotExists, definition.Name.Schema = s.Temp, s.IfNotExists, s.Name.Schema
		return written.createTable(definition).(*ast.CreateTable), nil, written.err
	}}
}
