package ddl

import (
	"slices"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sqlerr"
)

// checkAlgorithm refuses a change for which InnoDB would do more work than the statement allows.
func (e *editor) checkAlgorithm() error {
	if e.algorithm == ast.AnyAlgorithm {
		return nil
	}
	switch needed, reason := e.neededAlgorithm(); {
	case needed <= e.algorithm:
		return nil
	case reason == "":
		return sqlerr.NeedsAlgorithm.New(e.algorithm, needed)
	default:
		return sqlerr.NeedsAlgorithmFor.New(e.algorithm, reason, needed)
	}
}

func (e *editor) neededAlgorithm() (_ ast.Algorithm, reason string) {
	var retyped, nullable bool
	reshaped := len(e.t.Columns) != len(e.old.Columns)
	for i, c := range e.t.Columns {
		old := e.origin[c]
		if reshaped = reshaped || old != e.old.Columns[i]; old != nil {
			retyped = retyped || changesType(c, old)
			nullable = nullable || old.NotNull && !c.NotNull
		}
	}
	added := slices.ContainsFunc(e.t.Indexes, func(ix *catalog.Index) bool { return ix.Data == nil })
	switch {
	case e.newChecks || e.t.Temporary:
		return ast.Rewrite, ""
	case retyped:
		return ast.Rewrite, "Cannot change column type"
	case e.old.Indexes[0].Primary && !e.t.Indexes[0].Primary:
		return ast.Rewrite, "Dropping a primary key is not allowed without also adding a new primary key"
	case len(e.newKeys) > 0 && e.State.ForeignKeyChecks:
		return ast.Rewrite, "Adding foreign keys needs foreign_key_checks=OFF"
	case e.rewrite || nullable || reshaped && added:
		return ast.InPlace, ""
	case added:
		return ast.NoCopy, "ADD INDEX"
	case len(e.t.Indexes) < len(e.old.Indexes):
		return ast.NoCopy, "DROP INDEX"
	}
	return ast.Instant, ""
}

// changesType reports whether InnoDB would have to convert a column's values.
func changesType(c, old *catalog.Column) bool {
	t := c.Type
	if t.IsBinary() == old.Type.IsBinary() {
		t.Collation = old.Type.Collation
	}
	return !holds(t, old.Type) || c.Type.Collation.CharBytes() < old.Type.Collation.CharBytes() || c.AutoIncrement && !old.AutoIncrement
}
