package catalog

import (
	"cmp"
	"slices"
)

// DefaultSchema is the schema that a database starts with, in a dialect that has schemas.
const DefaultSchema = "public"

// A Schema is a set of names within a database.
type Schema struct {
	Access
	Name    string `json:"name"`
	Comment string `json:"comment,omitempty"`
	// Number tells it from every other object. It is zero for the one that the database started with.
	Number uint64 `json:"number,omitempty"`
}

// An Extension is a package of functions that has been declared in a database.
type Extension struct {
	Name   string `json:"name"`
	Schema string `json:"schema"`
}

// An Enum is a named type whose values are its labels, in their order.
type Enum struct {
	Access
	Schema  string   `json:"schema"`
	Name    string   `json:"name"`
	Labels  []string `json:"labels"`
	Ranks   []string `json:"ranks"` // see value.Enum
	Comment string   `json:"comment,omitempty"`
	Number  uint64   `json:"number"`
}

// AllSchemas lists the database's schemas.
func (d *Database) AllSchemas() []Schema {
	if d.Schemas == nil {
		return []Schema{{Name: DefaultSchema, Access: Access{DatabaseOwner, []Permit{{DatabaseOwner, Usage | Create}, {Public, Usage}}}}}
	}
	return d.Schemas
}

// HasSchema reports whether a schema exists. A nil database has none.
func (d *Database) HasSchema(name string) bool { return d.Schema(name) != nil }

// Schema returns a schema, or nil.
func (d *Database) Schema(name string) *Schema {
	if d != nil {
		all := d.AllSchemas()
		if i := slices.IndexFunc(all, func(s Schema) bool { return s.Name == name }); i >= 0 {
			return &all[i]
		}
	}
	return nil
}

// Clone returns a copy that changes apart.
func (d *Database) Clone() *Database {
	c := *d
	c.Schemas, c.Extensions, c.Enums = slices.Clone(d.Schemas), slices.Clone(d.Extensions), slices.Clone(d.Enums)
	return &c
}

// SchemaName returns the name of its schema, even if that is the default one.
func (n Name) SchemaName() string { return cmp.Or(n.Schema, DefaultSchema) }

// In returns the name in another schema.
func (n Name) In(schema string) Name {
	if n.Schema = schema; schema == DefaultSchema {
		n.Schema = ""
	}
	return n
}

// Sibling returns another name in the same schema.
func (n Name) Sibling(name string) Name {
	n.Table = name
	return n
}

// Local returns the name within its database.
func (n Name) Local() string {
	if n.Schema == "" {
		return n.Table
	}
	return n.Schema + "." + n.Table
}

// TablesIn lists the tables, views and sequences in the schema of a name.
func (c *Catalog) TablesIn(schema Name) []*Table { return withPrefix(c.tables, schema.schemaKey()) }

// Resolve completes a name. One without a schema is sought along a path, as a table's or an
// index's, and otherwise lies in the path's first schema that exists. ok is false if none does.
func (c *Catalog) Resolve(name Name, database string, path []string) (_ Name, ok bool) {
	if name.Database != "" {
		return name, true
	}
	if name.Database = database; name.Schema != "" {
		return name.In(name.Schema), true
	}
	d := c.Database(database)
	path = slices.DeleteFunc(slices.Clone(path), func(schema string) bool { return !d.HasSchema(schema) })
	if len(path) == 0 {
		return name, false
	}
	for i := 0; len(path) > 1 && i < len(path); i++ {
		candidate := name.In(path[i])
		if c.Table(candidate) != nil {
			return candidate, true
		}
		if t, _ := c.IndexNamed(candidate); t != nil {
			return candidate, true
		}
	}
	return name.In(path[0]), true
}
