package catalog

import "slices"

// A Resolution is what happens when a row breaks a constraint, spelled as in SQL. A statement's
// overrides the constraint's own, and with neither it is Abort.
type Resolution string

// The resolutions.
const (
	Abort    Resolution = "ABORT"    // undoes the statement
	Fail     Resolution = "FAIL"     // keeps its earlier rows
	Rollback Resolution = "ROLLBACK" // undoes the transaction
	Ignore   Resolution = "IGNORE"   // skips the row
	Replace  Resolution = "REPLACE"  // deletes the other row, or uses the column's default
)

// IsRowIDName reports whether a name means the RowID column, unless another column has it.
func IsRowIDName(name string) bool {
	return SameName(name, "rowid") || SameName(name, "oid") || SameName(name, "_rowid_")
}

// RowID returns the position of the RowID column, or -1.
func (t *Table) RowID() int {
	if parts := t.Indexes[0].Parts; len(parts) > 0 && t.Columns[parts[0].Column].RowID {
		return parts[0].Column
	}
	return -1
}

// PrimaryKey returns the names of the primary key's columns, if there is one.
func (t *Table) PrimaryKey() (names []string) {
	if i := slices.IndexFunc(t.Indexes, func(ix *Index) bool { return ix.Primary }); i >= 0 {
		for _, p := range t.Indexes[i].Parts {
			names = append(names, t.Columns[p.Column].Name)
		}
	}
	return names
}
