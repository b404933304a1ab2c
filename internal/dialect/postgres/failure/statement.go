package failure

import "github.com/isola/isola/internal/sqlerr"

const alwaysGenerated = `Column "%[1]v" is an identity column defined as GENERATED ALWAYS.`

var statement = forms{
	sqlerr.FieldCount:   {state: "42601", message: "number of columns does not match number of values"},
	sqlerr.NotSupported: {state: "0A000", message: "%[1]v is not supported"},
	sqlerr.NullViolation: {
		state: "23502", message: `null value in column "%[1]v" of relation "%[2]v" violates not-null constraint`,
		detail: "Failing row contains (%[3]v).", table: "%[2]v", column: "%[1]v",
	},
	sqlerr.CheckViolation: {
		state: "23514", message: `new row for relation "%[3]v" violates check constraint "%[1]v"`,
		detail: "Failing row contains (%[5]v).", table: "%[3]v", constraint: "%[1]v",
	},
	sqlerr.UnknownQualifier:   {state: "42P01", message: `missing FROM-clause entry for table "%[1]v"`},
	sqlerr.UnknownColumn:      {state: "42703", message: `column "%[1]v" does not exist`},
	sqlerr.AmbiguousColumn:    {state: "42702", message: `column reference "%[1]v" is ambiguous`},
	sqlerr.DuplicateAlias:     {state: "42712", message: `table name "%[1]v" specified more than once`},
	sqlerr.ColumnTwice:        {state: "42701", message: `column "%[1]v" specified more than once`},
	sqlerr.ValueCount:         {state: "42601", message: "VALUES lists must all be the same length"},
	sqlerr.OperandColumns:     {state: "42601", message: "subquery must return only one column"},
	sqlerr.SubqueryRows:       {state: "21000", message: "more than one row returned by a subquery used as an expression"},
	sqlerr.MisplacedAggregate: {state: "42803", message: "aggregate function calls cannot be nested"},
	sqlerr.BadGroupKey:        {state: "42803", message: "aggregate functions are not allowed in GROUP BY"},
	sqlerr.NotGrouped:         {state: "42803", message: `column "%[1]v" must appear in the GROUP BY clause or be used in an aggregate function`},
	sqlerr.NoTables:           {state: "42601", message: "SELECT * with no tables specified is not valid"},
	sqlerr.TooManyTables:      {state: "54000", message: "a query can join at most %[1]v tables"},

	sqlerr.AffectedTwice: {
		state: "21000", message: "ON CONFLICT DO UPDATE command cannot affect row a second time",
		hint: "Ensure that no rows proposed for insertion within the same command have duplicate constrained values.",
	},
	sqlerr.NoArbiter:      {state: "42P10", message: "there is no unique or exclusion constraint matching the ON CONFLICT specification"},
	sqlerr.UnknownArbiter: {state: "42704", message: `constraint "%[1]v" for table "%[2]v" does not exist`},
	sqlerr.ArbiterNeeded: {
		state: "42601", message: "ON CONFLICT DO UPDATE requires inference specification or constraint name",
		hint: "For example, ON CONFLICT (column_name).",
	},
	sqlerr.InsertGenerated: {
		state: "428C9", message: `cannot insert a non-DEFAULT value into column "%[1]v"`,
		detail: alwaysGenerated, hint: "Use OVERRIDING SYSTEM VALUE to override.",
	},
	sqlerr.UpdateGenerated: {
		state: "428C9", message: `column "%[1]v" can only be updated to DEFAULT`,
		detail: alwaysGenerated,
	},
	sqlerr.AssignedTwice:          {state: "42601", message: `multiple assignments to same column "%[1]v"`},
	sqlerr.UnevenInsert:           {state: "42601", message: "INSERT has more %[1]v than %[2]v"},
	sqlerr.UnevenValues:           {state: "42601", message: "VALUES lists must all be the same length"},
	sqlerr.UnevenRows:             {state: "42601", message: "unequal number of entries in row expressions"},
	sqlerr.SubqueryWidth:          {state: "42601", message: "subquery has too %[1]v columns"},
	sqlerr.AmbiguousKey:           {state: "42702", message: `%[1]v "%[2]v" is ambiguous`},
	sqlerr.UnevenSets:             {state: "42601", message: "each %[1]v query must have the same number of columns"},
	sqlerr.UnknownTargetColumn:    {state: "42703", message: `column "%[1]v" of relation "%[2]v" does not exist`},
	sqlerr.UnknownQualifiedColumn: {state: "42703", message: "column %[1]v.%[2]v does not exist"},
	sqlerr.HiddenTable:            {state: "42P01", message: `invalid reference to FROM-clause entry for table "%[1]v"`},
	sqlerr.UnknownPosition:        {state: "42P10", message: "%[1]v position %[2]v is not in select list"},
	sqlerr.DistinctOrder:          {state: "42P10", message: "for SELECT DISTINCT, ORDER BY expressions must appear in select list"},
	sqlerr.AggregateInClause:      {state: "42803", message: "aggregate functions are not allowed in %[1]v"},
	sqlerr.ColumnInWindow:         {state: "42P10", message: "argument of %[1]v must not contain variables"},
	sqlerr.NegativeLimit:          {state: "2201W", message: "LIMIT must not be negative"},
	sqlerr.NegativeOffset:         {state: "2201X", message: "OFFSET must not be negative"},
	sqlerr.ZeroStep:               {state: "22023", message: "step size cannot equal zero"},
	sqlerr.TooManyNames:           {state: "42P10", message: `%[1]v "%[2]v" has %[3]v columns available but %[4]v columns specified`},
	sqlerr.CommonTableTwice:       {state: "42712", message: `WITH query name "%[1]v" specified more than once`},
	sqlerr.NestedChange:           {state: "0A000", message: "WITH clause containing a data-modifying statement must be at the top level"},
	sqlerr.NoReturning:            {state: "0A000", message: `WITH query "%[1]v" does not have a RETURNING clause`},
	sqlerr.LockNotAllowed:         {state: "0A000", message: "%[1]v is not allowed with %[2]v"},
	sqlerr.LockOnOptionalSide:     {state: "0A000", message: "%[1]v cannot be applied to the nullable side of an outer join"},
	sqlerr.LockOnCommonTable:      {state: "0A000", message: "%[1]v cannot be applied to a WITH query"},
	sqlerr.UnknownLockTarget:      {state: "42P01", message: `relation "%[1]v" in %[2]v clause not found in FROM clause`},
}
