package function

import (
	"math"

	"github.com/isola/isola/internal/dialect/sqlite/datum"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

// Aggregate implements expr.Language.
func (Library) Aggregate(call *ast.Aggregate, args []expr.Expr) (expr.Aggregate, error) {
	a := expr.Aggregate{Type: datum.Computed, Args: args}
	for i := range args {
		args[i].Type.Collation = max(args[i].Type.Collation, value.Mixed)
	}
	switch name := call.Name; {
	case name == "json_group_array" || name == "json_group_object":
		return gatherJSON(name, args)
	case name == "count" && len(args) <= 1:
		return expr.Count(args), nil
	case name == "group_concat" && len(args) == 1, len(args) == 2 && (name == "group_concat" || name == "string_agg"):
		if a.New = func() expr.Accumulator { return new(concatenation) }; len(args) == 2 {
			args[1] = expr.Coalesce([]expr.Expr{args[1], expr.Constant(value.String(""), datum.Computed)}, datum.Computed)
		}
	case len(args) != 1 || name == "string_agg":
		return a, wrongCount(name)
	case name == "min" || name == "max":
		start := champion{collation: args[0].Type.Collation, order: 1}
		if name == "min" {
			start.order = -1
		}
		a.New = func() expr.Accumulator { return new(start) }
		a.Chosen = func(of expr.Accumulator) bool { return of.(*champion).fresh }
	default:
		a.New = func() expr.Accumulator { return &sum{name: name} }
	}
	return a, nil
}

// A champion is min or max. The row that it comes from gives the columns that are not grouped.
type champion struct {
	collation value.Collation
	order     int
	best      value.Value
	fresh     bool
}

func (c *champion) Add(args []value.Value) {
	if c.fresh = c.best.IsNull() || value.Compare(args[0], c.best, c.collation) == c.order; c.fresh {
		c.best = args[0]
	}
}

func (c *champion) Merge(later expr.Accumulator) {
	if best := later.(*champion).best; !best.IsNull() {
		c.Add([]value.Value{best})
	}
}

func (c *champion) Result() (value.Value, error) { return c.best, nil }

// A sum is sum, total or avg. Floats are added with Neumaier's correction, as in SQLite.
type sum struct {
	name               string
	rows, exact        int64
	approximate, lost  float64
	inexact, overflows bool
}

func (s *sum) Add(args []value.Value) {
	s.rows++
	v := datum.Spelled(args[0])
	if v.Kind() != value.KindInt {
		s.inexact = true
	} else if n, fits := add(s.exact, v.Int()); fits {
		s.exact = n
		return
	} else {
		s.overflows = true
	}
	s.addFloat(datum.Real(v))
}

func (s *sum) addFloat(x float64) {
	next := s.approximate + x
	switch {
	case math.IsInf(next, 0):
	case math.Abs(s.approximate) > math.Abs(x):
		s.lost += s.approximate - next + x
	default:
		s.lost += x - next + s.approximate
	}
	s.approximate = next
}

func (s *sum) Merge(later expr.Accumulator) {
	other := later.(*sum)
	s.Add([]value.Value{value.Int(other.exact)})
	s.addFloat(other.approximate)
	s.rows, s.lost = s.rows+other.rows-1, s.lost+other.lost
	s.inexact, s.overflows = s.inexact || other.inexact, s.overflows || other.overflows
}

func (s *sum) Result() (value.Value, error) {
	s = new(*s) // more rows may follow
	s.addFloat(float64(s.exact))
	switch total := s.approximate + s.lost; {
	case s.name == "total":
		return datum.Float(total), nil
	case s.rows == 0:
		return value.Null, nil
	case s.name == "avg":
		return datum.Float(total / float64(s.rows)), nil
	case s.inexact:
		return datum.Float(total), nil
	case s.overflows:
		return value.Null, errOverflow
	}
	return value.Int(s.exact), nil
}

type concatenation struct {
	text  []byte
	begun bool
}

func (c *concatenation) Add(args []value.Value) {
	switch {
	case len(c.text) > maxLength:
		return
	case !c.begun:
		c.begun = true
	case len(args) == 1:
		c.text = append(c.text, ',')
	default:
		c.text = append(c.text, datum.Text(args[1])...)
	}
	c.text = append(c.text, datum.Text(args[0])...)
}

func (c *concatenation) Result() (value.Value, error) {
	switch {
	case !c.begun:
		return value.Null, nil
	case len(c.text) > maxLength:
		return value.Null, errTooBig
	}
	return text(string(c.text))
}
