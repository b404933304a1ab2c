// Package catalog holds the definitions of databases, tables and accounts.
//
// A Catalog never changes. A Keeper swaps in a new one when a change has committed, so a reader
// needs no latch, and a plan is current for as long as the catalog that it was bound to is.
// Definitions are stored as JSON in the same batch as the rest of their transaction.
package catalog

import (
	"strings"

	"github.com/tidwall/btree"

	"github.com/isola/isola/internal/mvcc"
	"github.com/isola/isola/internal/value"
)

// A Name is a table's full name. Its parts are case-sensitive. Until it is resolved, it may lack
// its Database.
type Name struct {
	Database string `json:"database"`
	// Schema is empty for DefaultSchema once the name is resolved, and in a dialect without schemas.
	Schema string `json:"schema,omitempty"`
	Table  string `json:"table"`
}

func (n Name) schemaKey() string { return n.Database + "\x00" + n.Schema + "\x00" }
func (n Name) key() string       { return n.Database + "\x00" + n.Schema + "\x00" + n.Table + "\x00" }
func (n Name) String() string    { return n.Database + "." + n.Local() }

// A Database is a named set of tables.
type Database struct {
	Access
	Name      string          `json:"name"`
	Collation value.Collation `json:"collation"`
	// WAL lets readers keep their snapshots beside the writer, where one lock covers the database.
	WAL bool `json:"wal,omitempty"`
	// UserVersion and ApplicationID mean what the application likes.
	UserVersion   int32 `json:"user_version,omitempty"`
	ApplicationID int32 `json:"application_id,omitempty"`
	// Schemas is nil until they first change: see AllSchemas.
	Schemas    []Schema    `json:"schemas"`
	Extensions []Extension `json:"extensions,omitempty"`
	Enums      []Enum      `json:"enums,omitempty"`
	Comment    string      `json:"comment,omitempty"`
}

// A Catalog is every definition at one moment.
type Catalog struct {
	databases *btree.Map[string, *Database]
	tables    *btree.Map[string, *Table]
	children  *btree.Map[string, *Table] // by the parent's key and then the child's
	parts     *btree.Map[string, *Table] // by partKey and then the table's name
	accounts  *btree.Map[string, *Account]
}

// Database returns a database, or nil.
func (c *Catalog) Database(name string) *Database {
	d, _ := c.databases.Get(name)
	return d
}

// Databases lists all by name.
func (c *Catalog) Databases() []*Database { return c.databases.Values() }

// Table returns a table, or nil.
func (c *Catalog) Table(name Name) *Table {
	t, _ := c.tables.Get(name.key())
	return t
}

// Tables lists a database's tables, views and sequences by schema and name.
func (c *Catalog) Tables(database string) []*Table { return withPrefix(c.tables, database+"\x00") }

// AllTables lists those of every database.
func (c *Catalog) AllTables() []*Table { return c.tables.Values() }

// Children lists the tables with a foreign key to the named one, which need not exist.
func (c *Catalog) Children(parent Name) []*Table { return withPrefix(c.children, parent.key()) }

// IndexByID searches all tables for an index, and returns nils if none has it.
func (c *Catalog) IndexByID(id mvcc.ID) (*Table, *Index) {
	for _, t := range c.tables.Values() {
		for _, ix := range t.Indexes {
			if ix.ID == id {
				return t, ix
			}
		}
	}
	return nil, nil
}

// partKey stands for a name of an index or a constraint in a schema, in any case.
func (n Name) partKey(part string) string { return n.schemaKey() + strings.ToUpper(part) + "\x00" }

// partKeys returns the table's keys in Catalog.parts.
func (t *Table) partKeys() (keys []string) {
	add := func(part string) { keys = append(keys, t.Name.partKey(part)+t.Name.Table) }
	for _, ix := range t.Indexes {
		add(ix.Name)
	}
	for _, check := range t.Checks {
		add(check.Name)
	}
	for _, fk := range t.ForeignKeys {
		add(fk.Name)
	}
	return keys
}

// WithPart lists the tables of a name's schema that have an index or a constraint of that name, in any case.
func (c *Catalog) WithPart(name Name) []*Table { return withPrefix(c.parts, name.partKey(name.Table)) }

// IndexNamed finds an index in a schema, and returns nils if no table has it.
func (c *Catalog) IndexNamed(name Name) (*Table, *Index) {
	for _, t := range c.WithPart(name) {
		if ix := t.Index(name.Table); ix != nil {
			return t, ix
		}
	}
	return nil, nil
}

// Account returns an account, or nil.
func (c *Catalog) Account(id AccountID) *Account {
	a, _ := c.accounts.Get(id.key())
	return a
}

// Accounts lists all by user and host.
func (c *Catalog) Accounts() []*Account { return c.accounts.Values() }

func withPrefix[T any](m *btree.Map[string, T], prefix string) (found []T) {
	m.Ascend(prefix, func(key string, item T) bool {
		if !strings.HasPrefix(key, prefix) {
			return false
		}
		found = append(found, item)
		return true
	})
	return found
}

// SameName compares the names of columns, indexes and constraints, in which case does not matter.
func SameName(a, b string) bool { return strings.EqualFold(a, b) }
