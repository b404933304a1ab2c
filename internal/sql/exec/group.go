package exec

import (
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

// An Aggregation is one aggregate call of a query block.
type Aggregation struct {
	expr.Aggregate
	Distinct bool
	Filter   expr.Eval // may be nil
	// Order, if any, sorts the group's rows first; its columns count from the first of Args, and
	// OrderBy follows them.
	Order   []SortKey
	OrderBy []expr.Expr
	Result  *value.Value

	// row holds a group's number, Args and OrderBy; seen is a set of the first two.
	row  []value.Value
	seen *expr.Set
	// Each group has its place in folds and, with Order, in pending.
	folds   []expr.Accumulator
	pending []sorter
}

// A Grouping is GROUP BY with its aggregates.
type Grouping struct {
	Keys         []expr.Expr
	Aggregations []*Aggregation
	// Carried are the slots that expressions read after grouping; each group keeps its first row's.
	Carried []*value.Value
	// AnyOrder lets a large number of groups come as they were met.
	AnyOrder bool
	// InOrder is set if one table's rows come group by group. Each is then yielded when the next begins.
	InOrder bool
	// Always, unless nil, yields the groups that exist even if there are no rows.
	Always Source

	keys    *expr.Set
	carried expr.Rows
	blank   []value.Value
}

// Group yields one row per group, in the order of the keys. With no keys there is always one.
func (g *Grouping) Group(state *expr.State, src Source) Source {
	for _, a := range g.Aggregations {
		if a.row = make([]value.Value, 1+len(a.Args)+len(a.OrderBy)); a.Distinct {
			a.seen = expr.NewSet(state, append([]expr.Expr{{}}, a.Args...)[g.ungrouped():])
		}
	}
	g.keys, g.carried, g.blank = expr.NewSet(state, g.Keys), state.Rows(len(g.Carried)), make([]value.Value, len(g.Carried))
	return func(next Step) Step {
		keyRow := make([]value.Value, len(g.Keys))
		run := src(func() error {
			group := 0
			if len(keyRow) > 0 {
				if err := expr.EvalAll(g.Keys, keyRow); err != nil {
					return err
				}
				group, _ = g.keys.Insert(keyRow)
			}
			if group < g.carried.Len() {
				return g.add(group)
			}
			g.open()
			g.carry(group)
			g.carried.Changed(group)
			if err := g.add(group); err != nil || !g.InOrder || group == 0 {
				return err
			}
			return g.yield(group-1, next)
		})
		always := g.openAlways(keyRow)
		return func() error {
			defer g.reset()
			if err := run(); err != nil {
				return err
			}
			if err := always(); err != nil {
				return err
			}
			if len(g.Keys) == 0 && g.carried.Len() == 0 {
				g.open()
			}
			return g.yieldAll(next)
		}
	}
}

// ungrouped is 1 if there is just one group, whose number a set can then leave out, and otherwise 0.
func (g *Grouping) ungrouped() int { return 1 - min(1, len(g.Keys)) }

func (g *Grouping) openAlways(keyRow []value.Value) Step {
	if g.Always == nil {
		return Nothing
	}
	return Nest(g.Always, Project(g.Keys, keyRow))(func() error {
		if group, fresh := g.keys.Insert(keyRow); fresh {
			g.open()
			g.carry(group)
		}
		return nil
	})
}

func (g *Grouping) open() {
	g.carried.Add(g.blank)
	for _, a := range g.Aggregations {
		if a.folds = append(a.folds, a.New()); a.Order != nil {
			a.pending = append(a.pending, sorter{keys: a.Order, rows: expr.Rows{Width: len(a.row) - 1, Budget: g.carried.Budget}})
		}
	}
}

func (g *Grouping) reset() {
	g.keys.Reset()
	g.carried.Reset()
	for _, a := range g.Aggregations {
		for i := range a.pending {
			a.pending[i].reset()
		}
		if a.folds, a.pending = emptied(a.folds), nil; a.Distinct {
			a.seen.Reset()
		}
	}
}

func (g *Grouping) carry(group int) {
	kept := g.carried.At(group)
	for i, slot := range g.Carried {
		kept[i] = *slot
	}
}

func (g *Grouping) add(group int) (err error) {
aggregations:
	for _, a := range g.Aggregations {
		if a.Filter != nil {
			if v, err := a.Filter(); err != nil {
				return err
			} else if !v.IsTrue() {
				continue
			}
		}
		args := a.row[1 : 1+len(a.Args)]
		for i := range args {
			if args[i], err = a.Args[i].Eval(); err != nil {
				return err
			} else if args[i].IsNull() && !a.KeepsNulls {
				continue aggregations
			}
		}
		if a.Distinct {
			a.row[0] = value.Int(int64(group))
			if _, fresh := a.seen.Insert(a.row[g.ungrouped():]); !fresh {
				continue
			}
		}
		if a.Order != nil {
			if err := expr.EvalAll(a.OrderBy, a.row[1+len(args):]); err != nil {
				return err
			}
			a.pending[group].add(a.row[1:])
		} else if a.folds[group].Add(args); a.Chosen != nil && a.Chosen(a.folds[group]) {
			g.carry(group)
		}
	}
	return nil
}

func (g *Grouping) yieldAll(next Step) (err error) {
	groups := g.carried.Len()
	if groups == 1 || g.InOrder && groups > 0 {
		return g.yield(groups-1, next)
	}
	if g.AnyOrder && groups > ManyRows {
		for group := 0; err == nil && group < groups; group++ {
			err = g.yield(group, next)
		}
		return err
	}
	s := sorter{rows: *g.keys.Rows(), order: make([]sortedRow, groups)}
	for i, key := range g.Keys {
		s.keys = append(s.keys, OrderOf(i, key.Type))
	}
	for group := range groups {
		s.order[group] = sortedRow{s.lead(s.rows.At(group)), group}
	}
	s.sort()
	for _, r := range s.order {
		if err := g.yield(r.number, next); err != nil {
			return err
		}
	}
	return nil
}

func (g *Grouping) yield(group int, next Step) (err error) {
	for i, v := range g.carried.At(group) {
		*g.Carried[i] = v
	}
	for _, a := range g.Aggregations {
		if a.Order != nil {
			s := &a.pending[group]
			s.sort()
			for _, r := range s.order {
				a.folds[group].Add(s.row(r)[:len(a.Args)])
			}
		}
		if *a.Result, err = a.folds[group].Result(); err != nil {
			return err
		}
	}
	return next()
}
