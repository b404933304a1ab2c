package plan

import (
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/exec"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// maxWindowings bounds the sorts of one block, each of which carries the results of the others.
const maxWindowings = 100

// A windowing is one sort of a block's rows, for all the calls whose windows have these keys.
type windowing struct {
	exec.Windowing
	keys ast.Window
}

// input has expressions computed for each row, and returns the position of the first.
func (w *windowing) input(exprs ...expr.Expr) int {
	w.Inputs = append(w.Inputs, exprs...)
	return len(w.Inputs) - len(exprs)
}

// windowArity is the fewest and the most arguments of each window function that has any.
var windowArity = map[string][2]int{
	"ntile": {1, 1}, "lag": {1, 3}, "lead": {1, 3}, "first_value": {1, 1}, "last_value": {1, 1}, "nth_value": {2, 2},
}

func isWindowFunction(name string) bool {
	return windowArity[name][0] > 0 || exec.Ranks[name] != nil || exec.Fractions[name] != nil
}

// resolveWindow returns a window with what it takes from one of the named.
func (p *planner) resolveWindow(w *ast.Window, named []*ast.Window) (ast.Window, error) {
	if w.Base == "" {
		return *w, nil
	}
	i := slices.IndexFunc(named, func(other *ast.Window) bool { return sameName(other.Name, w.Base, p.strict()) })
	if i < 0 {
		return *w, sqlerr.UnknownWindow.New(w.Base)
	}
	base, err := p.resolveWindow(named[i], named[:i])
	switch {
	case err != nil || w.Same:
		return base, err
	case w.PartitionBy != nil:
		err = sqlerr.WindowRepartitioned.New(w.Base)
	case w.OrderBy != nil && base.OrderBy != nil:
		err = sqlerr.WindowReordered.New(w.Base)
	case base.Frame != nil:
		err = sqlerr.WindowReframed.New(w.Base)
	}
	return ast.Window{PartitionBy: base.PartitionBy, OrderBy: slices.Concat(base.OrderBy, w.OrderBy), Frame: w.Frame}, err
}

func (p *planner) checkWindows(named []*ast.Window) error {
	for i, w := range named {
		if slices.ContainsFunc(named[:i], func(other *ast.Window) bool { return sameName(other.Name, w.Name, p.strict()) }) {
			return sqlerr.WindowTwice.New(w.Name)
		}
		if _, err := p.resolveWindow(w, named[:i]); err != nil {
			return err
		}
	}
	return nil
}

func (b *block) bindOver(e *ast.Over) (term, error) {
	switch {
	case b.inWindow:
		return term{}, sqlerr.NestedWindow
	case b.clause != "SELECT" && b.clause != "ORDER BY" || b.selected == nil:
		return term{}, sqlerr.WindowInClause.New(b.clause)
	case b.grouping == nil:
		return term{}, sqlerr.WindowInAggregate
	}
	b.inWindow = true
	defer func() { b.inWindow = false }()
	window, err := b.resolveWindow(e.Window, b.selected.Windows)
	if err != nil {
		return term{}, err
	}
	w, err := b.windowing(window)
	if err != nil {
		return term{}, err
	}
	frame, err := b.bindFrame(w, window)
	if err != nil {
		return term{}, err
	}
	call := &exec.WindowCall{Result: new(value.Value)}
	w.Calls = append(w.Calls, call)
	var result expr.Expr
	if a, ok := e.Function.(*ast.Aggregate); ok {
		result, err = b.windowAggregate(a, w, frame, call)
	} else {
		result, err = b.windowFunction(e.Function.(*ast.Call), w, frame, call)
	}
	return term{Expr: result, varies: true}, err
}

// windowing finds or adds the sort for a window.
func (b *block) windowing(window ast.Window) (*windowing, error) {
	keys := ast.Window{PartitionBy: window.PartitionBy, OrderBy: window.OrderBy}
	if i := slices.IndexFunc(b.windowings, func(w *windowing) bool { return reflect.DeepEqual(w.keys, keys) }); i >= 0 {
		return b.windowings[i], nil
	}
	if len(b.windowings) == maxWindowings {
		return nil, sqlerr.NotSupported.New(fmt.Sprint("a SELECT with more than ", maxWindowings, " different windows"))
	}
	w := &windowing{exec.Windowing{State: b.State}, keys}
	for _, e := range keys.PartitionBy {
		t, err := b.bind(e)
		if err != nil {
			return nil, err
		}
		w.Partition = append(w.Partition, sortKey(w.input(t.Expr), t, ast.Order{NullsHigh: b.strict()}))
	}
	for _, o := range keys.OrderBy {
		t, err := b.bind(o.Expr)
		if err != nil {
			return nil, err
		}
		w.Order = append(w.Order, sortKey(w.input(t.Expr), t, o))
	}
	b.windowings = append(b.windowings, w)
	return w, nil
}

func (b *block) bindFrame(w *windowing, window ast.Window) (*exec.Frame, error) {
	given := ast.Frame{Start: ast.Bound{Side: ast.Preceding}}
	if window.Frame != nil {
		given = *window.Frame
	}
	start, end := given.Start, given.End
	if start.Side > end.Side || start == (ast.Bound{Side: ast.Following}) || end == (ast.Bound{Side: ast.Preceding}) {
		return nil, sqlerr.BadFrame
	}
	frame := &exec.Frame{Unit: given.Unit}
	for i, bound := range []ast.Bound{start, end} {
		if frame.Ends[i].Side = bound.Side; bound.Offset == nil {
			continue
		}
		offset, err := b.bind(bound.Offset)
		switch {
		case err != nil:
			return nil, err
		case len(offset.refs) > 0 || offset.aggregated:
			return nil, sqlerr.ColumnInWindow.New("a frame")
		case given.Unit != ast.FrameRange:
			frame.Ends[i].Offset = b.integer(offset.Expr).Eval
		case len(w.Order) != 1:
			return nil, sqlerr.RangeNeedsOneKey
		default:
			if err := b.bindRangeEnd(w, &frame.Ends[i], offset.Expr); err != nil {
				return nil, err
			}
		}
	}
	return frame, nil
}

// bindRangeEnd has each row keep its key, and beside it that key moved by the offset.
func (b *block) bindRangeEnd(w *windowing, end *exec.FrameEnd, offset expr.Expr) error {
	key, operator := w.Inputs[w.Order[0].Column], "+"
	if end.Side == ast.Preceding != w.Order[0].Descending {
		operator = "-"
	}
	if key.Type.Kind.IsInteger() { // the limit may lie beyond the key's type
		key = b.Language.Convert(key, b.Language.TypeOf(value.Decimal(1, 0)))
	} else if b.strict() && offset.Type.Name == value.NameUnknown && key.Type.Kind != value.KindDecimal && key.Type.Kind != value.KindFloat {
		return sqlerr.NotSupported.New("a RANGE offset of no stated type")
	}
	limit, err := b.Language.Call(operator, []expr.Expr{key, offset})
	if err != nil {
		return err
	}
	t := b.compared(ast.Less, key, limit)
	end.Offset, end.Key = offset.Eval, w.Order[0]
	end.Key.Column = w.input(b.Language.Comparand(key, t), b.Language.Comparand(limit, t))
	return nil
}

func (p *planner) integer(e expr.Expr) expr.Expr {
	if p.Permissive { // an implicit conversion is made for LIMIT, and drops what is negative
		return p.Language.Cast(e, value.Type{Kind: value.KindAny, Affinity: value.IntegerAffinity})
	}
	return p.Language.Convert(inferred(e, value.TypeInt), value.TypeInt)
}

func (b *block) windowAggregate(a *ast.Aggregate, w *windowing, frame *exec.Frame, call *exec.WindowCall) (expr.Expr, error) {
	if a.Distinct || a.OrderBy != nil {
		return expr.Expr{}, sqlerr.NotSupported.New("DISTINCT or ORDER BY in an aggregate over a window")
	}
	args, err := b.bindAll(a.Args)
	if err != nil {
		return expr.Expr{}, err
	}
	filter := term{Expr: expr.Constant(value.Bool(true), value.TypeBool)}
	if a.Filter != nil {
		if filter, err = b.bindCondition(a.Filter, "FILTER"); err != nil {
			return expr.Expr{}, err
		}
	}
	aggregate, err := b.Language.Aggregate(a, exprsOf(args))
	call.Start = frame.Aggregate(w.input(filter.Expr), aggregate)
	for _, arg := range aggregate.Args { // a row that the filter drops must not fail
		w.input(expr.Case([]expr.Expr{filter.Expr}, []expr.Expr{arg, expr.Constant(value.Null, arg.Type)}, arg.Type))
	}
	return expr.Slot(call.Result, aggregate.Type), err
}

func (b *block) windowFunction(f *ast.Call, w *windowing, frame *exec.Frame, call *exec.WindowCall) (expr.Expr, error) {
	terms, err := b.bindAll(f.Args)
	if err != nil {
		return expr.Expr{}, err
	}
	args, arity := exprsOf(terms), windowArity[f.Name]
	if !isWindowFunction(f.Name) {
		return expr.Expr{}, sqlerr.NotWindowFunction.New(f.Name)
	} else if len(args) < arity[0] || len(args) > arity[1] {
		return expr.Expr{}, sqlerr.WindowArguments.New(f.Name)
	}
	one := expr.Constant(value.Int(1), value.TypeInt)
	result := expr.Slot(call.Result, value.TypeInt)
	switch f.Name {
	case "row_number", "rank", "dense_rank":
		call.Start, result.NotNull = exec.Ranks[f.Name].Start, true
	case "percent_rank", "cume_dist":
		call.Start, result.Type = exec.Fractions[f.Name].Start, b.Language.TypeOf(value.Float(0))
		if !b.Standard { // MariaDB shows ten decimals
			result = expr.Map(result, result.Type, func(v value.Value) (value.Value, error) { return value.Float(math.Round(v.Float()*1e10) / 1e10), nil })
		}
	case "ntile":
		call.Start, result.Type = exec.Tile(w.input(b.integer(args[0])), sqlerr.TilesNotPositive).Start, b.Language.TypeOf(value.Int(1))
	case "lag", "lead":
		args = append(args, []expr.Expr{one, b.literal(&ast.Literal{}).Expr}[len(args)-1:]...)
		values, direction := []expr.Expr{args[0], args[2]}, int64(1)
		if result.Type = b.unify(values, f.Name); f.Name == "lag" {
			direction = -1
		}
		call.Start = exec.Shifted(w.input(values[0], b.integer(args[1]), values[1]), direction).Start
	default:
		result.Type = b.unify(args[:1], f.Name)
		call.Start = frame.Nth(w.input(args[0], b.integer(append(args, one)[1])), f.Name == "last_value", sqlerr.NthNotPositive)
	}
	return result, nil
}

// planWindows follows the rows, or the groups, with each windowing in turn.
func (s *selection) planWindows(rows exec.Source) exec.Source {
	if len(s.windowings) == 0 {
		return rows
	}
	places := s.carried()
	for _, a := range s.groups.Aggregations {
		places = append(places, a.Result)
	}
	for _, w := range s.windowings {
		w.Places, rows = places, w.Source(rows)
		for _, call := range w.Calls {
			places = append(places, call.Result)
		}
	}
	return rows
}
