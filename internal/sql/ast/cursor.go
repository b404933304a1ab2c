package ast

// A Declare opens a cursor on a query. With Hold it outlasts the commit.
type Declare struct {
	isStatement
	Name  string
	Query *Query
	Hold  bool
}

// A Fetch takes up to Count of a cursor's next rows, and sends them unless it is a Move.
type Fetch struct {
	isStatement
	Name  string
	Count int64
	Move  bool
}

// A Close ends a cursor, or all if the name is empty.
type Close struct {
	isStatement
	Name string
}
