package ast

import (
	"github.com/isola/isola/internal/catalog"
)

// A CreateSchema makes a schema.
type CreateSchema struct {
	isDefinition
	Name, Owner string // an empty Owner is the session's role
	IfNotExists bool
}

// A DropSchemas removes schemas and, with Cascade, what they hold.
type DropSchemas struct {
	isDefinition
	Names             []string
	IfExists, Cascade bool
}

// A CreateView makes a view. The binder fills in its sources, and its definer if that is empty.
type CreateView struct {
	isDefinition
	Name                 catalog.Name
	Columns              []string
	View                 catalog.View
	Source               string // as in catalog.Table
	Replace, IfNotExists bool
	MustExist            bool
}

// A DropViews removes views.
type DropViews struct {
	isDefinition
	Names             []catalog.Name
	IfExists, Cascade bool
}

// An AlterRelation changes what tables, views, sequences and indexes have in common.
type AlterRelation struct {
	isDefinition
	Name     catalog.Name
	IfExists bool
	// One of these is set. Comment is on the relation, or on its Part of that kind.
	Rename, Schema, Owner string
	Comment               *string
	Object                Object
	Part                  string
}

// An AlterSequence changes the options that are given.
type AlterSequence struct {
	isDefinition
	Name     catalog.Name
	IfExists bool
	Options  SequenceOptions
}

// A Skipped is the definition of a routine or a trigger. It is refused unless the session skips those.
type Skipped struct {
	isDefinition
	What string
}

// A SetIdentity makes a column an identity, changes one that is, or with Drop makes it plain.
type SetIdentity struct {
	isChange
	Column              string
	Add, Drop, IfExists bool
	Always              *bool
	Options             SequenceOptions
}

// A Validate tests the rows against a constraint that was added NOT VALID.
type Validate struct {
	isChange
	Name string
}

// A CreateTableAs makes a table for the result of a query.
type CreateTableAs struct {
	isStatement
	Query  *Query
	NoData bool
	// Define returns the table for the query's columns, and those that it fills unless that is all.
	Define func([]catalog.Column) (_ *CreateTable, filled []string, _ error)
}

// A LikeTable adds another table's columns, with what else of it is asked for.
type LikeTable struct {
	isChange
	Name                                                     catalog.Name
	Comments, Checks, Defaults, Generated, Identity, Indexes bool
}
