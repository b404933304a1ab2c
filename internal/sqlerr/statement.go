package sqlerr

// Queries and changes in standard SQL.
const (
	FieldCount             Condition = "subquery and assigned columns differ in number"
	AffectedTwice          Condition = "row affected twice by ON CONFLICT"
	NoArbiter              Condition = "no unique key on the columns"
	UnknownArbiter         Condition = "no unique key of that name" // constraint, table
	ArbiterNeeded          Condition = "DO UPDATE names no key"
	InsertGenerated        Condition = "value for a generated column" // column
	UpdateGenerated        Condition = "update of a generated column" // column
	AssignedTwice          Condition = "column assigned twice"        // column
	UnevenInsert           Condition = "INSERT of the wrong width"    // what there are more of, and fewer
	UnevenValues           Condition = "VALUES rows differ in width"
	UnevenRows             Condition = "compared rows differ in width"
	SubqueryWidth          Condition = "subquery of the wrong width"                // "many" or "few"
	AmbiguousKey           Condition = "key names several result columns"           // clause, name
	UnevenSets             Condition = "operands of a set operator differ in width" // operator
	UnknownTargetColumn    Condition = "unknown column to write"                    // column, table
	UnknownQualifiedColumn Condition = "unknown column of a table"                  // alias, column
	HiddenTable            Condition = "table out of scope"                         // table
	UnknownPosition        Condition = "no such result column"                      // clause, position
	DistinctOrder          Condition = "sort key outside a distinct result"
	AggregateInClause      Condition = "aggregate in the wrong clause" // clause
	ColumnInWindow         Condition = "column in LIMIT or OFFSET"     // clause
	NegativeLimit          Condition = "negative LIMIT"
	NegativeOffset         Condition = "negative OFFSET"
	ZeroStep               Condition = "series with a step of zero"
	TooManyNames           Condition = "more names than columns" // kind, alias, columns, names
	CommonTableTwice       Condition = "WITH entry named twice"  // name
	NestedChange           Condition = "change in a nested WITH"
	NoReturning            Condition = "WITH entry has no result"        // name
	LockNotAllowed         Condition = "FOR clause on combined rows"     // clause, what combines them
	LockOnOptionalSide     Condition = "FOR clause on an optional table" // clause
	LockOnCommonTable      Condition = "FOR clause on a WITH entry"      // clause
	UnknownLockTarget      Condition = "FOR clause on an unknown table"  // alias, clause
)
