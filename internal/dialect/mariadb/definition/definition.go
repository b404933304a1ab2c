// Package definition writes the catalog's objects as the MariaDB statements that make them. SHOW
// CREATE answers with these, and the real server loads them.
package definition

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect/mariadb/syntax"
	"github.com/isola/isola/internal/value"
)

// Database returns CREATE DATABASE.
func Database(d *catalog.Database, ifNotExists bool) string {
	return fmt.Sprintf("CREATE DATABASE %s%s /*!40100%s */%s", when(ifNotExists, "/*!32312 IF NOT EXISTS*/ "), syntax.QuoteName(d.Name),
		charset(d.Collation, " DEFAULT CHARACTER SET ", " COLLATE "), comment(" COMMENT ", d.Comment))
}

// View returns CREATE VIEW.
func View(c *catalog.Catalog, t *catalog.Table) string {
	v, names := t.View, columnNames(t)
	return fmt.Sprintf("CREATE ALGORITHM=%s%s SQL SECURITY %s VIEW %s (%s) AS %s%s", Algorithm(v),
		when(v.Definer.User != "", " DEFINER="+Account(v.Definer)), Security(v), syntax.QuoteName(t.Name.Table), quoteAll(names),
		Query(c, t), when(v.CheckOption != "", " WITH "+v.CheckOption+" CHECK OPTION"))
}

func columnNames(t *catalog.Table) (names []string) {
	for _, c := range t.Columns {
		names = append(names, c.Name)
	}
	return names
}

// Query returns a view's query, to mean over its tables as they now are what it meant when it was made.
func Query(c *catalog.Catalog, t *catalog.Table) string { return syntax.RestateView(c, t.View) }

// Algorithm names a view's algorithm.
func Algorithm(v *catalog.View) string { return cmp.Or(v.Algorithm, "UNDEFINED") }

// Security says whose rights a view uses.
func Security(v *catalog.View) string { return cmp.Or(when(v.Invoker, "INVOKER"), "DEFINER") }

// Account quotes an account's name.
func Account(id catalog.AccountID) string {
	return syntax.QuoteName(id.User) + "@" + syntax.QuoteName(id.Host)
}

// Table returns CREATE TABLE, with the counter as it stands.
func Table(t *catalog.Table) (string, error) {
	var lines []string
	for _, c := range t.Columns {
		lines = append(lines, column(t, c))
	}
	for _, ix := range Indexes(t) {
		lines = append(lines, index(t, ix))
	}
	for _, fk := range ForeignKeys(t) {
		lines = append(lines, ForeignKey(t, fk))
	}
	for _, check := range t.Checks {
		if check.Column == "" {
			lines = append(lines, "CONSTRAINT "+syntax.QuoteName(check.Name)+" CHECK ("+check.Expr+")")
		}
	}
	next, err := NextID(t)
	return fmt.Sprintf("CREATE %sTABLE %s (\n  %s\n) ENGINE=InnoDB%s%s%s", when(t.Temporary, "TEMPORARY "), syntax.QuoteName(t.Name.Table),
		strings.Join(lines, ",\n  "), when(next > 1, fmt.Sprint(" AUTO_INCREMENT=", next)),
		charset(t.Collation, " DEFAULT CHARSET=", " COLLATE="), comment(" COMMENT=", t.Comment)), err
}

// NextID returns the next value of a table's AUTO_INCREMENT column, or zero if it has none.
func NextID(t *catalog.Table) (uint64, error) {
	if t.AutoColumn() < 0 {
		return 0, nil
	}
	counter, err := t.Indexes[0].Data.Counter()
	if err != nil {
		return 0, err
	}
	last := counter.Last()
	return max(last, last+1), nil // a spent counter does not wrap
}

// Indexes lists those that were declared.
func Indexes(t *catalog.Table) []*catalog.Index {
	return slices.DeleteFunc(slices.Clone(t.Indexes), (*catalog.Index).Hidden)
}

// ForeignKeys lists a table's by name, as InnoDB does.
func ForeignKeys(t *catalog.Table) []catalog.ForeignKey {
	return slices.SortedFunc(slices.Values(t.ForeignKeys), func(a, b catalog.ForeignKey) int { return cmp.Compare(a.Name, b.Name) })
}

func index(t *catalog.Table, ix *catalog.Index) string {
	var parts []string
	for _, p := range ix.Parts {
		parts = append(parts, syntax.QuoteName(t.Columns[p.Column].Name)+when(p.Prefix > 0, fmt.Sprintf("(%d)", p.Prefix))+when(p.Descending, " DESC"))
	}
	head := cmp.Or(when(ix.Primary, "PRIMARY KEY"), when(ix.Unique, "UNIQUE ")+"KEY "+syntax.QuoteName(ix.Name))
	return head + " (" + strings.Join(parts, ",") + ")" + comment(" COMMENT ", ix.Comment)
}

// ForeignKey returns a foreign key's clause.
func ForeignKey(child *catalog.Table, fk catalog.ForeignKey) string {
	parent := when(fk.Parent.Database != child.Name.Database, syntax.QuoteName(fk.Parent.Database)+".") + syntax.QuoteName(fk.Parent.Table)
	return fmt.Sprintf("CONSTRAINT %s FOREIGN KEY (%s) REFERENCES %s (%s)%s%s", syntax.QuoteName(fk.Name), quoteAll(fk.Columns), parent, quoteAll(fk.ParentColumns),
		when(fk.OnDelete != catalog.Restrict, " ON DELETE "+string(fk.OnDelete)), when(fk.OnUpdate != catalog.Restrict, " ON UPDATE "+string(fk.OnUpdate)))
}

func quoteAll(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = syntax.QuoteName(name)
	}
	return strings.Join(quoted, ", ")
}

func charset(c value.Collation, setKeyword, collateKeyword string) string {
	return setKeyword + syntax.CharsetOf(c) + when(c != value.Binary, collateKeyword+syntax.CollationNames[c])
}

func comment(keyword, text string) string { return when(text != "", keyword+syntax.QuoteString(text)) }

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}
