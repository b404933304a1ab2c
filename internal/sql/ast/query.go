package ast

import (
	"time"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/value"
)

// A Statement is a pointer to one of the types that embed isStatement.
type Statement interface{ statement() }

type isStatement struct{}

func (*isStatement) statement() {}

// A Query is a SELECT or a set operation, with what applies to its whole result.
type Query struct {
	isStatement
	With          []CommonTable
	Select        *Select // exactly one of Select, Set and Values
	Values        [][]Expr
	Set           *SetOperation
	OrderBy       []Order
	Limit, Offset Expr
}

// A CommonTable is one entry of WITH. Body is a *Query, an *Insert, an *Update or a *Delete.
type CommonTable struct {
	Name    string
	Columns []string
	Body    Statement
	// Recursive lets Body read the entry itself.
	Recursive bool
}

// An Order is one key of ORDER BY or GROUP BY. An integer Literal is a position in the select list.
type Order struct {
	Expr       Expr
	Descending bool
	NullsHigh  bool // NULL sorts as the greatest value, not the least
}

// A Select is one query block.
type Select struct {
	Distinct bool
	Items    []Item
	From     TableExpr // nil without FROM
	Where    Expr
	GroupBy  []Order
	Having   Expr
	// DistinctOn stands in place of Distinct.
	DistinctOn []Order
	// GroupingSets, unless nil, are the sets of GroupBy's keys to group by in turn.
	GroupingSets []KeySet
	Windows      []*Window
	Locking      Locking
	// RowLocks stands for Locking in a dialect that locks late.
	RowLocks []RowLocking
}

// An Item is one entry of the select list: an expression, or with Star all of a table's columns.
type Item struct {
	Expr Expr
	Name string
	Star *Column // only its qualifiers count
}

// Locking is a query block's FOR UPDATE or FOR SHARE.
type Locking struct {
	Share, Update bool
	SkipLocked    bool
	Wait          *time.Duration // zero for NOWAIT
}

// A RowLocking is one FOR clause. With no aliases in Of, it is for every table of the block.
type RowLocking struct {
	isolation.RowLock
	Of []string
}

// SetOp is UNION, INTERSECT or EXCEPT.
type SetOp uint8

// The set operators.
const (
	Union SetOp = iota
	Intersect
	Except
)

// A SetOperation combines two queries.
type SetOperation struct {
	Op          SetOp
	All         bool
	Left, Right *Query
}

// A TableExpr is a *Table, a *Derived, a *Functions or a *Join.
type TableExpr interface{ tableExpr() }

func (*Table) tableExpr()     {}
func (*Derived) tableExpr()   {}
func (*Functions) tableExpr() {}
func (*Join) tableExpr()      {}

// A Table names a table. An empty Database is the session's.
type Table struct {
	Name    catalog.Name
	Alias   string
	Hints   []IndexHint
	Columns []string // new names for its first columns
}

// An IndexHint is USE, FORCE or IGNORE INDEX.
type IndexHint struct {
	Force, Ignore bool
	// ForSearch and ForOrder say what the hint applies to.
	ForSearch, ForOrder bool
	Indexes             []string
}

// A Derived is a query in FROM.
type Derived struct {
	Query   *Query
	Lateral bool // it can read the tables before it
	Alias   string
	Columns []string // new names for its first columns
}

// Functions are calls in FROM, whose rows stand side by side.
type Functions struct {
	Calls      []Item
	Ordinality bool // a last column numbers the rows
	Alias      string
	Columns    []string // new names for the first columns
}

// JoinKind says which side's rows a join keeps when they have no partner.
type JoinKind uint8

// The joins.
const (
	InnerJoin JoinKind = iota
	LeftJoin
	RightJoin
	FullJoin
)

// A Join pairs the rows of two sides.
type Join struct {
	Kind        JoinKind
	Left, Right TableExpr
	On          Expr
	Using       []string
	Natural     bool
	Straight    bool // the left side is read first
}

// An Assignment is "Column = Value".
type Assignment struct {
	Column *Column
	Value  Expr
}

// An Insert is INSERT or REPLACE.
type Insert struct {
	isStatement
	Table           catalog.Name
	Columns         []*Column
	Rows            [][]Expr // or Query
	Query           *Query
	Ignore, Replace bool
	OnDuplicate     []Assignment
	// MoreRows holds literals, row after row, that follow two Rows of the same width.
	MoreRows []value.Value

	With       []CommonTable
	Alias      string
	OnConflict *OnConflict
	Or         catalog.Resolution
	// Overriding allows values for columns that are always generated.
	Overriding bool
	Returning  []Item
}

// An OnConflict says what an INSERT does with a row that clashes in the unique key on Columns, or
// in the one named Constraint, or in any if neither is given. Without Set it does nothing.
// Set and Where know the proposed row as the table "excluded".
type OnConflict struct {
	// Exprs and Predicate go with Columns, written as the catalog keeps them.
	Exprs      []string
	Predicate  string
	Columns    []string
	Constraint string
	Set        []Assignment
	Where      Expr
}

// A Copy streams rows from the client into a table's columns or, if it has a Query, to the client.
type Copy struct {
	isStatement
	Table   catalog.Name
	Columns []*Column
	Query   *Query
	Format  CopyFormat
}

// A CopyFormat is how a Copy's rows are written.
type CopyFormat struct {
	Binary, CSV, Header      bool
	Delimiter, Quote, Escape byte
	Null                     string
}

// A Search is the rows that an UPDATE or a DELETE works on.
type Search struct {
	Table   *Table
	Where   Expr
	OrderBy []Order
	Limit   Expr
	Ignore  bool

	With      []CommonTable
	From      TableExpr // unless nil, is joined to Table or, without one, holds the tables to change
	Returning []Item
}

// An Update changes rows.
type Update struct {
	isStatement
	Search
	Set []Assignment
	Or  catalog.Resolution
}

// A Delete removes rows.
type Delete struct {
	isStatement
	Search
	// Targets names, by their qualifiers, the tables of From to remove from if there is no Table.
	Targets []*Column
}

// A SelectInto puts the one row of a query into user variables.
type SelectInto struct {
	isStatement
	Query     *Query
	Variables []string
}

// A Do evaluates expressions for their effects.
type Do struct {
	isStatement
	Exprs []Expr
	// Operands is set if they belong to another statement, such as SET, and not to DO.
	Operands bool
}

// An Explain describes a statement's plan.
type Explain struct {
	isStatement
	Target Statement
}

// A Report is a statement that the dialect answers from the catalog or the session, such as SHOW.
// Its rows pass through Where and Limit as a table's would.
type Report struct {
	isStatement
	Name string
	// About is the table, database or account that it concerns.
	About         catalog.Name
	Account       *catalog.AccountID
	Tables        []catalog.Name // if it concerns several
	Full, Global  bool
	Commits       bool // the open transaction, first
	Like          Expr // on the first column
	Where         Expr
	Limit, Offset Expr
}
