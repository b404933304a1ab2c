package failure

import "github.com/isola/isola/internal/sqlerr"

var query = forms{
	sqlerr.UnknownWindow:       {state: "42704", message: `window "%[1]v" does not exist`},
	sqlerr.WindowTwice:         {state: "42P20", message: `window "%[1]v" is already defined`},
	sqlerr.WindowRepartitioned: {state: "42P20", message: `cannot override PARTITION BY clause of window "%[1]v"`},
	sqlerr.WindowReordered:     {state: "42P20", message: `cannot override ORDER BY clause of window "%[1]v"`},
	sqlerr.WindowReframed:      {state: "42P20", message: `cannot copy window "%[1]v" because it has a frame clause`},
	sqlerr.NestedWindow:        {state: "42P20", message: "window function calls cannot be nested"},
	sqlerr.WindowInClause:      {state: "42P20", message: "window functions are not allowed in %[1]v"},
	sqlerr.WindowInAggregate:   {state: "42803", message: "aggregate function calls cannot contain window function calls"},
	sqlerr.OverNeeded:          {state: "42809", message: "window function %[1]v requires an OVER clause"},
	sqlerr.NotWindowFunction:   {state: "42809", message: "OVER specified, but %[1]v is not a window function nor an aggregate function"},
	sqlerr.WindowArguments:     {state: "42883", message: "function %[1]v does not exist for these arguments"},
	sqlerr.BadFrame:            {state: "42P20", message: "frame cannot end before it starts"},
	sqlerr.RangeNeedsOneKey:    {state: "42P20", message: "RANGE with offset PRECEDING/FOLLOWING requires exactly one ORDER BY column"},
	sqlerr.NullFrameOffset:     {state: "22004", message: "frame offset must not be null"},
	sqlerr.NegativeFrameOffset: {state: "22013", message: "frame offset must not be negative"},
	sqlerr.TilesNotPositive:    {state: "22014", message: "argument of ntile must be greater than zero"},
	sqlerr.NthNotPositive:      {state: "22016", message: "argument of nth_value must be greater than zero"},

	sqlerr.RecursionWithoutUnion: {state: "42P19", message: `recursive query "%[1]v" does not have the form non-recursive-term UNION [ALL] recursive-term`},
	sqlerr.RecursionWithoutSeed:  {state: "42P19", message: `recursive reference to query "%[1]v" must not appear within its non-recursive term`},
	sqlerr.RecursionRestricted: {
		state: "42P19", message: `recursive reference to query "%[1]v" must not appear more than once, within a subquery or within an outer join`,
	},
	sqlerr.RecursionAggregates: {state: "42P19", message: "aggregate functions are not allowed in a recursive query's recursive term"},
	sqlerr.RecursionType: {
		state: "42804", message: `recursive query "%[1]v" column %[2]v has one type in non-recursive term but another overall`,
		hint: "Cast the output of the non-recursive term to the correct type.",
	},

	sqlerr.MisplacedGenerator: {state: "0A000", message: "set-returning functions are not allowed in this part of %[1]v"},
	sqlerr.GroupingOfNoKey:    {state: "42803", message: "arguments to GROUPING must be grouping expressions of the associated query level"},
	sqlerr.DistinctOnOrder:    {state: "42P10", message: "SELECT DISTINCT ON expressions must match initial ORDER BY expressions"},
	sqlerr.LateralAcrossJoin: {
		state: "42P10", message: "invalid reference to FROM-clause entry",
		detail: "The combining JOIN type must be INNER or LEFT for a LATERAL reference.",
	},
}
