package ast

import (
	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/delimited"
)

// A Load inserts the records of a file that the client sends. A record that clashes with a row is
// skipped, unless it is to Replace it.
type Load struct {
	isStatement
	File    string
	Table   catalog.Name
	Replace bool
	Format  delimited.Format
	// Binary is set if the file is not text, and so has no byte-order mark.
	Binary    bool
	SkipLines int64
	// Fields holds a Column or a Variable for each field, or is nil for all the table's columns.
	Fields []Expr
	Set    []Assignment
}
