package ast

import (
	"time"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/value"
)

// A Definition is a statement that changes the schema.
type Definition interface {
	Statement
	definition()
}

type isDefinition struct{ isStatement }

func (*isDefinition) definition() {}

// A CreateDatabase makes a database.
type CreateDatabase struct {
	isDefinition
	Database    catalog.Database
	IfNotExists bool
}

// An EditDatabase changes the definition of the session's database.
type EditDatabase struct {
	isDefinition
	// Check, unless nil, may refuse it, once nobody else is making such a change.
	Check func(*catalog.Catalog, *catalog.Database) error
	// Permitted is set if Check tests the right to make it. Otherwise that takes CREATE on the database.
	Permitted bool
	// Edit changes a copy. It may be called again, so it must depend on nothing else.
	Edit func(*catalog.Database)
	// Number, unless nil, is first given a number that no other object has.
	Number *uint64
}

// A DropDatabase removes a database and its tables.
type DropDatabase struct {
	isDefinition
	Name     string
	IfExists bool
	Force    bool // its sessions are ended first
}

// A CreateTable makes a table: an empty one, or one like another, to which Changes are applied.
type CreateTable struct {
	isDefinition
	Name                   catalog.Name
	Temporary, IfNotExists bool
	Like                   *catalog.Name
	Changes                []Change
}

// An AlterTable applies changes to a table. CREATE INDEX and DROP INDEX are written with it.
type AlterTable struct {
	isDefinition
	// Concurrently is set if it must be a transaction of its own.
	Concurrently bool
	Name         catalog.Name
	Changes      []Change
	IndexOnly    bool // it was one of those two
	IfExists     bool
	Ignore       bool // rows that the new definition refuses are left out
	Algorithm    Algorithm
	Wait         *time.Duration
}

// An Algorithm is the most work that a change to a table may do. Each allows those before it.
type Algorithm int

// The algorithms.
const (
	AnyAlgorithm Algorithm = iota
	Instant                // only the definition changes
	NoCopy                 // secondary indexes come and go
	InPlace                // rows are written anew
	Rewrite                // rows are converted and checked
)

func (a Algorithm) String() string {
	return [...]string{"DEFAULT", "INSTANT", "NOCOPY", "INPLACE", "COPY"}[a]
}

// A DropTables removes tables.
type DropTables struct {
	isDefinition
	Names               []catalog.Name
	Temporary, IfExists bool
	Cascade             bool // foreign keys that refer to them go too
	Wait                *time.Duration
}

// A DropIndexes removes indexes by their names alone, where those are unique in a database.
type DropIndexes struct {
	isDefinition
	Concurrently bool
	Names        []catalog.Name
	IfExists     bool
}

// A CreateSequence makes a sequence.
type CreateSequence struct {
	isDefinition
	Name        catalog.Name
	IfNotExists bool
	Options     SequenceOptions
}

// SequenceOptions are nil where the statement leaves them to their defaults.
type SequenceOptions struct {
	Size                              int // bytes of its integer type, or zero
	Start, Increment, Least, Greatest *int64
	Cycle                             *bool
	NoLeast, NoGreatest, Restart      bool
	RestartAt                         *int64
	Name                              string // for a column's
	OwnedBy                           *SequenceOwner
}

// A SequenceOwner is the column that a sequence goes with, or none.
type SequenceOwner struct {
	Table  catalog.Name
	Column string
}

// A DropSequences removes sequences.
type DropSequences struct {
	isDefinition
	Cascade  bool
	Names    []catalog.Name
	IfExists bool
}

// A Truncate empties a table, and Others with it.
type Truncate struct {
	isDefinition
	Name   catalog.Name
	Others []catalog.Name
	// Cascade also empties the tables that refer to them, and Restart rewinds their sequences.
	Cascade, Restart bool
	Wait             *time.Duration
}

// A RenameTables renames From[i] to To[i], in turn and as one change.
type RenameTables struct {
	isDefinition
	From, To []catalog.Name
}

// A Change is one step in defining a table: a pointer to one of the types below.
type Change interface{ change() }

type isChange struct{}

func (*isChange) change() {}

// A PutColumn adds a column, or redefines the one named Replaces.
type PutColumn struct {
	isChange
	Column catalog.Column
	// Collated is false if a text column is to take the table's collation.
	Collated bool
	// Sequence, unless nil, is made for the column and gives its default.
	Sequence *SequenceOptions
	Replaces string
	First    bool
	After    string
	Optional bool // IF NOT EXISTS when adding, IF EXISTS when redefining
}

// A SetDefault sets a column's default, or drops it if Default is empty.
type SetDefault struct {
	isChange
	Column, Default string
}

// A SetNotNull forbids or allows NULL in a column.
type SetNotNull struct {
	isChange
	Column  string
	NotNull bool
}

// A SetType converts a column, and keeps the rest of its definition.
type SetType struct {
	isChange
	Column string
	Type   value.Type
	Using  string // unless empty, gives the new value from the old row
}

// An AddIndex adds a key.
type AddIndex struct {
	isChange
	// Where and Method are as in catalog.Index. Using names an index to make a constraint of.
	Where, Method, Using string
	Plain                bool // it is no constraint, whatever the statement
	Name, Comment        string
	Source               string
	Primary, Unique      bool
	Parts                []KeyPart
	Include              []string // columns that must exist, and are no part of the key
	IfNotExists          bool
	OnConflict           catalog.Resolution
}

// A KeyPart is one column of a key.
type KeyPart struct {
	// Expr stands for Column, and Label for it in a name that is made up.
	Expr, Label, Class string
	Column             string
	Prefix             int
	Descending         bool
}

// An AddCheck adds a CHECK constraint.
type AddCheck struct {
	isChange
	Check catalog.Check
}

// An AddForeignKey adds a foreign key, and an index for it if there is none.
type AddForeignKey struct {
	isChange
	Key         catalog.ForeignKey
	IfNotExists bool
}

// Object is a kind of thing within a table, spelled as in SQL.
type Object string

// The objects.
const (
	ObjectColumn     Object = "COLUMN"
	ObjectIndex      Object = "INDEX"
	ObjectForeignKey Object = "FOREIGN KEY"
	ObjectConstraint Object = "CONSTRAINT"
)

// A Remove drops an object.
type Remove struct {
	isChange
	Cascade  bool
	Object   Object
	Name     string
	IfExists bool
}

// A Rename renames a column or an index.
type Rename struct {
	isChange
	Object   Object
	From, To string
}

// A Revise sets a new table's Source, or edits that of an old one, of its indexes and of its children.
type Revise struct {
	isChange
	Edit func(source string) string
}

// A SetOptions sets whichever of a table's options are not nil.
type SetOptions struct {
	isChange
	Name          *catalog.Name
	Collation     *value.Collation
	Convert       bool // gives Collation to the text columns too
	Comment       *string
	AutoIncrement *uint64
	Rebuild       bool
	Spelling      *string
}
