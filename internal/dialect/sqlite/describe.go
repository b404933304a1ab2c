package sqlite

import (
	"cmp"
	"slices"
	"strings"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect/sqlite/datum"
	"github.com/isola/isola/internal/dialect/sqlite/syntax"
	"github.com/isola/isola/internal/value"
)

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func onConflict(r catalog.Resolution) string { return when(r != "", " ON CONFLICT "+string(r)) }

func action(a catalog.Action) string { return cmp.Or(string(a), "RESTRICT") }

func nameList(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = syntax.Quote(name)
	}
	return when(len(names) > 0, " ("+strings.Join(quoted, ", ")+")")
}

func partList(t *catalog.Table, ix *catalog.Index) string {
	var parts []string
	for _, p := range ix.Parts {
		parts = append(parts, syntax.Quote(t.Columns[p.Column].Name)+when(p.Descending, " DESC"))
	}
	return " (" + strings.Join(parts, ", ") + ")"
}

// createTable writes a statement that would make the table as it now is, for one whose own text is lost.
func createTable(t *catalog.Table) string {
	var lines []string
	for _, c := range columnsOf(t) {
		initial := c.Default
		if strings.ContainsAny(initial, "( +*/|") && datum.Quote(value.String(strings.Trim(initial, "'"))) != initial {
			initial = "(" + initial + ")"
		}
		lines = append(lines, syntax.Quote(c.Name)+when(c.Declared != "", " "+c.Declared)+
			when(c.RowID, " PRIMARY KEY"+onConflict(t.Indexes[0].OnConflict))+when(c.AutoIncrement, " AUTOINCREMENT")+
			when(c.NotNull, " NOT NULL"+onConflict(c.OnNull))+when(initial != "", " DEFAULT "+initial)+
			when(c.Type.Collation != value.Mixed, " COLLATE "+datum.Collations[c.Type.Collation-value.Mixed]))
	}
	for _, ix := range slices.DeleteFunc(indexesOf(t), func(ix *catalog.Index) bool { return !ix.Constraint }) {
		lines = append(lines, cmp.Or(when(ix.Primary, "PRIMARY KEY"), "UNIQUE")+partList(t, ix)+onConflict(ix.OnConflict))
	}
	for _, c := range t.Checks {
		lines = append(lines, when(c.Name != c.Expr, "CONSTRAINT "+syntax.Quote(c.Name)+" ")+"CHECK ("+c.Expr+")")
	}
	for _, fk := range t.ForeignKeys {
		lines = append(lines, "FOREIGN KEY"+nameList(fk.Columns)+" REFERENCES "+syntax.Quote(fk.Parent.Table)+nameList(fk.ParentColumns)+
			when(fk.OnDelete != catalog.NoAction, " ON DELETE "+action(fk.OnDelete))+
			when(fk.OnUpdate != catalog.NoAction, " ON UPDATE "+action(fk.OnUpdate))+when(fk.Deferred, " DEFERRABLE INITIALLY DEFERRED"))
	}
	return "CREATE TABLE " + syntax.Quote(t.Spelling) + " (" + strings.Join(lines, ", ") + ")" + when(t.RowID() < 0, " WITHOUT ROWID")
}
