package ast

import (
	"time"

	"github.com/isola/isola/internal/catalog"
)

// A Statement is a pointer to one of the types that embed isStatement.
type Statement interface{ statement() }

type isStatement struct{}

func (*isStatement) statement() {}

// A Query is a SELECT or a set operation, with what applies to its whole result.
type Query struct {
	isStatement
	Select        *Select // exactly one of Select and Set
	Set           *SetOperation
	OrderBy       []Order
	Limit, Offset Expr
}

// An Order is one key of ORDER BY or GROUP BY. An integer Literal is a position in the select list.
type Order struct {
	Expr       Expr
	Descending bool
}

// A Select is one query block.
type Select struct {
	Distinct bool
	Items    []Item
	From     TableExpr // nil without FROM
	Where    Expr
	GroupBy  []Order
	Having   Expr
	Locking  Locking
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

// A TableExpr is a *Table, a *Derived or a *Join.
type TableExpr interface{ tableExpr() }

func (*Table) tableExpr()   {}
func (*Derived) tableExpr() {}
func (*Join) tableExpr()    {}

// A Table names a table. An empty Database is the session's.
type Table struct {
	Name  catalog.Name
	Alias string
	Hints []IndexHint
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
	Query *Query
	Alias string
}

// JoinKind says which side's rows a join keeps when they have no partner.
type JoinKind uint8

// The joins.
const (
	InnerJoin JoinKind = iota
	LeftJoin
	RightJoin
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
}

// A Search is the rows that an UPDATE or a DELETE works on.
type Search struct {
	Table   *Table
	Where   Expr
	OrderBy []Order
	Limit   Expr
	Ignore  bool
}

// An Update changes rows of one table.
type Update struct {
	isStatement
	Search
	Set []Assignment
}

// A Delete removes rows of one table.
type Delete struct {
	isStatement
	Search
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
	Full, Global  bool
	Like          Expr // on the first column
	Where         Expr
	Limit, Offset Expr
}
