package sqlerr

// Windows, recursion and the other parts of larger queries.
const (
	UnknownWindow       Condition = "no such window"                       // name
	WindowTwice         Condition = "window defined twice"                 // name
	WindowRepartitioned Condition = "cannot override a window's partition" // name
	WindowReordered     Condition = "cannot override a window's order"     // name
	WindowReframed      Condition = "cannot extend a window with a frame"  // name
	NestedWindow        Condition = "nested window functions"
	WindowInClause      Condition = "misuse of a window function" // clause
	WindowInAggregate   Condition = "window function in an aggregate"
	OverNeeded          Condition = "window function without OVER"          // function
	NotWindowFunction   Condition = "not a window function"                 // function
	WindowArguments     Condition = "wrong arguments for a window function" // function
	BadFrame            Condition = "unsupported frame specification"
	RangeNeedsOneKey    Condition = "RANGE with an offset needs one ORDER BY key"
	NullFrameOffset     Condition = "frame offset is NULL"
	NegativeFrameOffset Condition = "frame offset is negative"
	TilesNotPositive    Condition = "argument of ntile must be positive"
	NthNotPositive      Condition = "argument of nth_value must be positive"

	RecursionWithoutUnion Condition = "recursive query is not a union"           // name
	RecursionWithoutSeed  Condition = "circular reference"                       // name
	RecursionRestricted   Condition = "misplaced reference to a recursive table" // name
	RecursionAggregates   Condition = "aggregate in a recursive query"           // name
	RecursionType         Condition = "recursion changes a column's type"        // name, column
	TooManyRounds         Condition = "recursion cut short"                      // limit
	CommonTableWidth      Condition = "WITH entry names the wrong number of columns"

	MisplacedGenerator Condition = "misplaced function that returns rows" // clause
	GroupingOfNoKey    Condition = "GROUPING of what is not a key"
	DistinctOnOrder    Condition = "DISTINCT ON does not lead the order"
	LateralAcrossJoin  Condition = "lateral reference across a right or full join"
	UnknownTarget      Condition = "table to delete from is not joined" // alias
	NotUpdatable       Condition = "target is not a table"              // alias, statement
)
