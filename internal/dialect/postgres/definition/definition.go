// Package definition prints the catalog's objects in PostgreSQL's SQL, as its pg_get_*def functions do.
package definition

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/sqlc-dev/oliphant"
	pg "github.com/sqlc-dev/oliphant/ast"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/value"
)

// A Printer writes the definitions of one database.
type Printer struct {
	Catalog  *catalog.Catalog
	Database *catalog.Database
	// Path is the reader's search path. A name is qualified unless the path leads to it.
	Path []string
	// Pretty leaves out the parentheses that precedence makes needless.
	Pretty    bool
	Signature Signature
}

// A Signature tells what types a function or an operator takes its arguments as, and what it gives.
type Signature func(name string, args []value.Type) (params []value.Type, result value.Type, ok bool)

// Keywords gives each of the grammar's its category, as pg_get_keywords does: U if it is unreserved.
var Keywords = sync.OnceValue(func() map[string]string {
	categories := map[pg.KeywordKind]string{
		pg.KeywordKind_UNRESERVED_KEYWORD: "U", pg.KeywordKind_COL_NAME_KEYWORD: "C",
		pg.KeywordKind_TYPE_FUNC_NAME_KEYWORD: "T", pg.KeywordKind_RESERVED_KEYWORD: "R",
	}
	all := map[string]string{}
	for token := range pg.Token_value {
		word := strings.ToLower(strings.TrimSuffix(token, "_P"))
		if scanned, err := oliphant.Scan(word); err == nil && categories[scanned.Tokens[0].KeywordKind] != "" {
			all[word] = categories[scanned.Tokens[0].KeywordKind]
		}
	}
	return all
})

// Quote quotes a name unless it is a lower-case word that no place reserves.
func Quote(name string) string {
	if name != "" && (name[0] < '0' || name[0] > '9') && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789_") == "" {
		if category := Keywords()[name]; category == "" || category == "U" {
			return name
		}
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

// Literal writes a string constant.
func Literal(s string) string { return "'" + strings.ReplaceAll(s, "'", "''") + "'" }

// Qualified writes a relation's name with its schema's.
func Qualified(name catalog.Name) string { return Quote(name.SchemaName()) + "." + Quote(name.Table) }

func quoteAll(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = Quote(name)
	}
	return strings.Join(quoted, ", ")
}

// Visible reports whether the path leads to a relation.
func (p Printer) Visible(name catalog.Name) bool {
	i := slices.Index(p.Path, name.SchemaName())
	return i >= 0 && !slices.ContainsFunc(p.Path[:i], func(schema string) bool { return p.Catalog.Table(name.In(schema)) != nil })
}

// Relation writes the name of a table, a view, a sequence or an index.
func (p Printer) Relation(name catalog.Name) string {
	if p.Visible(name) {
		return Quote(name.Table)
	}
	return Qualified(name)
}

// Key writes a primary key or a unique constraint.
func Key(t *catalog.Table, ix *catalog.Index) string {
	var names []string
	for _, part := range ix.DeclaredParts() {
		names = append(names, t.Columns[part.Column].Name)
	}
	if ix.Primary {
		return "PRIMARY KEY (" + quoteAll(names) + ")"
	}
	return "UNIQUE (" + quoteAll(names) + ")"
}

// Check writes a CHECK constraint.
func (p Printer) Check(t *catalog.Table, c catalog.Check) string {
	return "CHECK (" + p.Expression(t, c.Expr) + ")" + when(c.NotValid, " NOT VALID")
}

// Action spells what a foreign key does.
func Action(a catalog.Action) string { return cmp.Or(string(a), "RESTRICT") }

// ForeignKey writes a foreign key constraint.
func (p Printer) ForeignKey(fk catalog.ForeignKey) string {
	return "FOREIGN KEY (" + quoteAll(fk.Columns) + ") REFERENCES " + p.Relation(fk.Parent) + "(" + quoteAll(fk.ParentColumns) + ")" +
		when(fk.OnUpdate != catalog.NoAction, " ON UPDATE "+Action(fk.OnUpdate)) +
		when(fk.OnDelete != catalog.NoAction, " ON DELETE "+Action(fk.OnDelete)) +
		when(fk.Deferrable, " DEFERRABLE") + when(fk.Deferred, " INITIALLY DEFERRED") + when(fk.NotValid, " NOT VALID")
}

// Method returns the name of an index's access method.
func Method(ix *catalog.Index) string { return cmp.Or(ix.Method, "btree") }

// Index writes a CREATE INDEX statement.
func (p Printer) Index(t *catalog.Table, ix *catalog.Index) string {
	table := Qualified(t.Name)
	if p.Pretty {
		table = p.Relation(t.Name)
	}
	var parts []string
	for _, part := range ix.DeclaredParts() {
		parts = append(parts, p.IndexPart(t, part)+when(part.Class != "", " "+part.Class)+when(part.Descending, " DESC"))
	}
	text := "CREATE " + when(ix.Unique, "UNIQUE ") + "INDEX " + Quote(ix.Name) + " ON " + table + " USING " + Method(ix) + " (" + strings.Join(parts, ", ") + ")"
	if ix.Where != "" {
		text += " WHERE " + p.Expression(t, ix.Where)
	}
	return text
}

// IndexPart writes an index's column or expression.
func (p Printer) IndexPart(t *catalog.Table, part catalog.Part) string {
	c := t.Columns[part.Column]
	if !c.Indexed() {
		return Quote(c.Name)
	}
	e := p.read(t, c.Generated)
	if e.form == call {
		return e.text
	}
	return "(" + p.whole(e) + ")"
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func inParentheses(numbers ...int) string {
	texts := make([]string, len(numbers))
	for i, n := range numbers {
		texts[i] = strconv.Itoa(n)
	}
	return "(" + strings.Join(texts, ",") + ")"
}
