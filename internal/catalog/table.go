package catalog

import (
	"cmp"
	"slices"

	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/mvcc"
	"github.com/isola/isola/internal/value"
)

// A Table is a table's definition and the indexes that hold its data.
type Table struct {
	Name    Name      `json:"name"`
	Columns []*Column `json:"columns"`
	// Indexes starts with the clustered index. Writes reach them in this order.
	Indexes     []*Index     `json:"indexes"`
	Checks      []Check      `json:"checks,omitempty"`
	ForeignKeys []ForeignKey `json:"foreign_keys,omitempty"`
	// Fields counts the places in a stored row, those of dropped columns included.
	Fields    int             `json:"fields"`
	Collation value.Collation `json:"collation"`
	Comment   string          `json:"comment,omitempty"`
	Temporary bool            `json:"-"`
	// ExactNames is set if case matters in the names of its columns, indexes and constraints.
	ExactNames bool `json:"exact_names,omitempty"`
	// Spelling is the name as it was written, in a dialect that folds names.
	Spelling string `json:"spelling,omitempty"`
	// Source is the statement that made it, in a dialect that keeps that. An index has one too.
	Source string `json:"source,omitempty"`
	// Sequence, unless nil, makes it a sequence, whose one index is empty and carries the counter.
	Sequence *Sequence `json:"sequence,omitempty"`
	// View, unless nil, makes it a view, whose one index is empty.
	View *View `json:"view,omitempty"`
	Access

	columnAt []int // by field; -1 where the column was dropped
}

// A Column is one column of a table. Expressions are kept as SQL in the engine's dialect.
type Column struct {
	Name          string     `json:"name"`
	Type          value.Type `json:"type"`
	NotNull       bool       `json:"not_null,omitempty"`
	AutoIncrement bool       `json:"auto_increment,omitempty"`
	Default       string     `json:"default,omitempty"`
	OnUpdate      string     `json:"on_update,omitempty"`
	Comment       string     `json:"comment,omitempty"`
	// Always is set if only its default may fill it, as for GENERATED ALWAYS AS IDENTITY.
	Always bool `json:"always,omitempty"`
	// Sequence names the sequence, in the table's schema, that goes when the column does. With
	// Identity it is part of the column, and Default only draws from it.
	Sequence string `json:"sequence,omitempty"`
	Identity bool   `json:"identity,omitempty"`
	// Generated, unless empty, computes it from the rest of the row. It is stored even if Virtual.
	// A Hidden one holds an expression for an index, and no statement can name it.
	Generated string `json:"generated,omitempty"`
	Virtual   bool   `json:"virtual,omitempty"`
	// RowID marks the integer that rows are clustered and numbered by. If it is Hidden, only its name finds it.
	RowID  bool `json:"row_id,omitempty"`
	Hidden bool `json:"hidden,omitempty"`
	// Declared is the type as it was written, in a dialect that takes any name for one.
	Declared string     `json:"declared,omitempty"`
	OnNull   Resolution `json:"on_null,omitempty"`
	// Field is the column's place in a stored row. Rows written before the column was added end
	// sooner, and read as Fill, an encoded field.
	Field int    `json:"field"`
	Fill  []byte `json:"fill,omitempty"`
}

// An Index is a key of a table. A clustered index without parts is keyed by a hidden row number.
type Index struct {
	isolation.Index `json:"-"`

	Name    string  `json:"name"`
	ID      mvcc.ID `json:"id"`
	Parts   []Part  `json:"parts,omitempty"`
	Primary bool    `json:"primary,omitempty"`
	Unique  bool    `json:"unique,omitempty"`
	// Number is the ID that it was first built with, above firstNumber. It outlasts a rebuild.
	Number uint64 `json:"number,omitempty"`
	// Constraint marks an index that was declared as a constraint, and is dropped as one.
	Constraint bool `json:"constraint,omitempty"`
	// Long marks a unique key over the usual size. It neither clusters rows nor serves a foreign key.
	Long       bool       `json:"long,omitempty"`
	OnConflict Resolution `json:"on_conflict,omitempty"`
	// Implicit marks an index made for a foreign key, which gives way to a declared one.
	Implicit bool `json:"implicit,omitempty"`
	// Where is the predicate of a partial index. Every row has an entry even so: a unique one ends
	// with a part that is NULL, and so clashes with nothing, where the predicate does not hold.
	Where string `json:"where,omitempty"`
	// Method, unless empty, names a kind of index that is only declared. Its parts are all NULL.
	Method  string `json:"method,omitempty"`
	Comment string `json:"comment,omitempty"`
	Source  string `json:"source,omitempty"`
}

// A Part is one column of a key.
type Part struct {
	Column     int  `json:"column"`
	Prefix     int  `json:"prefix,omitempty"` // characters indexed; zero is all
	Descending bool `json:"descending,omitempty"`
	// Class is the operator class that was declared, if any.
	Class string `json:"class,omitempty"`
}

// A Check is a CHECK constraint.
type Check struct {
	Name   string `json:"name"`
	Expr   string `json:"expr"`
	Column string `json:"column,omitempty"` // whose definition it is part of, if any
	// NotValid is set if the rows that came before it have not been tested.
	NotValid bool   `json:"not_valid,omitempty"`
	Comment  string `json:"comment,omitempty"`
}

// A ForeignKey refers to its parent by name, since a parent may be missing while checks are off.
type ForeignKey struct {
	Name          string   `json:"name"`
	Columns       []string `json:"columns"`
	Parent        Name     `json:"parent"`
	ParentColumns []string `json:"parent_columns"`
	OnDelete      Action   `json:"on_delete,omitempty"`
	OnUpdate      Action   `json:"on_update,omitempty"`
	// Deferred is set if its checks wait for the commit unless SET CONSTRAINTS says otherwise.
	Deferrable bool `json:"deferrable,omitempty"`
	Deferred   bool `json:"deferred,omitempty"`
	// NotValid is as for a Check.
	NotValid bool   `json:"not_valid,omitempty"`
	Comment  string `json:"comment,omitempty"`
}

// An Action is what happens to child rows when their parent changes, spelled as in SQL.
type Action string

// The actions.
const (
	Restrict Action = ""
	NoAction Action = "NO ACTION"
	Cascade  Action = "CASCADE"
	SetNull  Action = "SET NULL"
)

// Writes reports whether the action changes the children, as opposed to refusing.
func (a Action) Writes() bool { return a == Cascade || a == SetNull }

// Clone returns a copy to be changed and then linked.
func (t *Table) Clone() *Table {
	c := *t
	c.View = t.View.clone()
	c.Columns, c.Indexes = slices.Clone(t.Columns), slices.Clone(t.Indexes)
	for i, column := range c.Columns {
		c.Columns[i] = new(*column)
	}
	for i, ix := range c.Indexes {
		c.Indexes[i] = new(*ix)
		c.Indexes[i].Parts = slices.Clone(ix.Parts)
	}
	c.Checks, c.ForeignKeys = slices.Clone(t.Checks), slices.Clone(t.ForeignKeys)
	for i, fk := range c.ForeignKeys {
		c.ForeignKeys[i].Columns, c.ForeignKeys[i].ParentColumns = slices.Clone(fk.Columns), slices.Clone(fk.ParentColumns)
	}
	return &c
}

// Link derives what is not stored. It must follow any change to the definition.
func (t *Table) Link() {
	t.columnAt = slices.Repeat([]int{-1}, t.Fields)
	for i, c := range t.Columns {
		t.columnAt[c.Field] = i
	}
	peers := make([]*mvcc.Index, len(t.Indexes))
	for i, ix := range t.Indexes {
		if ix.Rows, ix.Table = &t.Indexes[0].Index, t.Name.Table; ix.Data != nil {
			ix.ID = ix.Data.ID()
			ix.Number = cmp.Or(ix.Number, NumberOf(ix.ID))
		}
		ix.Owner, ix.Lineage, ix.Peers, peers[i] = t, t.Number(), peers, ix.Data
		ix.KeyOf = func(row isolation.Row) string {
			values := make([]value.Value, len(t.Columns))
			t.Decode(row.Value, values, t.Fields)
			return t.Entry(ix, values, row.Key, nil).Key
		}
	}
}

// firstNumber leaves room below it for a dialect to number its own objects.
const firstNumber = 1 << 14

// NumberOf returns the number of the object that an index was first built for.
func NumberOf(id mvcc.ID) uint64 { return firstNumber + uint64(id) }

// Number tells the table from every other table and index, for as long as it exists.
func (t *Table) Number() uint64 { return t.Indexes[0].Number }

// SameName compares two names of the table's columns, indexes or constraints.
func (t *Table) SameName(a, b string) bool { return a == b || !t.ExactNames && SameName(a, b) }

// Column returns the position of a column, or -1.
func (t *Table) Column(name string) int {
	return slices.IndexFunc(t.Columns, func(c *Column) bool { return t.SameName(c.Name, name) })
}

// AutoColumn returns the position of the AUTO_INCREMENT column, or -1.
func (t *Table) AutoColumn() int {
	return slices.IndexFunc(t.Columns, func(c *Column) bool { return c.AutoIncrement })
}

// Index returns a declared index, or nil.
func (t *Table) Index(name string) *Index {
	for _, ix := range t.Indexes {
		if !ix.Hidden() && t.SameName(ix.Name, name) {
			return ix
		}
	}
	return nil
}

// Hidden reports whether the index is the clustered index of a table that has no key to serve as one.
func (ix *Index) Hidden() bool { return len(ix.Parts) == 0 }

// KeyParts returns the parts that an index's entries are ordered by: its own and then the row's key.
func (t *Table) KeyParts(ix *Index) []Part {
	if ix.Clustered() {
		return ix.Parts
	}
	return slices.Concat(ix.Parts, t.Indexes[0].Parts)
}

// IndexOn returns the first index that starts with the whole of the named columns, or nil.
func (t *Table) IndexOn(columns []string) *Index {
	for _, ix := range t.Indexes {
		if t.Leads(ix, columns) {
			return ix
		}
	}
	return nil
}

// Leads reports whether an index starts with the whole of the named columns.
func (t *Table) Leads(ix *Index, columns []string) bool {
	return !ix.Long && len(ix.Parts) >= len(columns) && slices.EqualFunc(ix.Parts[:len(columns)], columns, func(p Part, name string) bool {
		return p.Prefix == 0 && t.SameName(t.Columns[p.Column].Name, name)
	})
}
