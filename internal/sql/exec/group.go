package exec

import (
	"maps"
	"slices"

	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

// An Aggregation is one aggregate call of a query block.
type Aggregation struct {
	expr.Aggregate
	Distinct bool
	// Order, if any, sorts the group's rows first; its columns count from the first of Args, and
	// OrderBy follows them.
	Order   []SortKey
	OrderBy []expr.Expr
	Result  *value.Value

	row []value.Value
}

// A Grouping is GROUP BY with its aggregates.
type Grouping struct {
	Keys         []expr.Expr
	Aggregations []*Aggregation
	// Carried are the slots that expressions read after grouping; each group keeps its first row's.
	Carried []*value.Value
}

type group struct {
	carried []value.Value
	folds   []groupFold
}

type groupFold struct {
	expr.Accumulator
	seen    *expr.Set
	pending *sorter
}

// Group yields one row per group, in the order of the keys. With no keys there is always one.
func (g *Grouping) Group(src Source) Source {
	for _, a := range g.Aggregations {
		a.row = make([]value.Value, len(a.Args)+len(a.OrderBy))
	}
	return func(next Step) Step {
		var groups map[string]*group
		var only *group
		keys, keyRow := expr.NewSet(g.Keys), make([]value.Value, len(g.Keys))
		run := src(func() error {
			if len(g.Keys) == 0 {
				if only == nil {
					only = g.open()
				}
				return g.add(only)
			}
			if err := expr.EvalAll(g.Keys, keyRow); err != nil {
				return err
			}
			key := keys.Key(keyRow)
			current := groups[string(key)]
			if current == nil {
				current = g.open()
				groups[string(key)] = current
			}
			return g.add(current)
		})
		return func() error {
			defer func() { groups, only = nil, nil }()
			if len(g.Keys) > 0 {
				groups = map[string]*group{}
			}
			if err := run(); err != nil {
				return err
			}
			if len(g.Keys) == 0 {
				if only == nil {
					only = g.open()
					clear(only.carried)
				}
				return g.yield(only, next)
			}
			for _, key := range slices.Sorted(maps.Keys(groups)) {
				if err := g.yield(groups[key], next); err != nil {
					return err
				}
			}
			return nil
		}
	}
}

func (g *Grouping) open() *group {
	fresh := &group{make([]value.Value, len(g.Carried)), make([]groupFold, len(g.Aggregations))}
	g.carry(fresh)
	for i, a := range g.Aggregations {
		f := &fresh.folds[i]
		if f.Accumulator = a.New(); a.Distinct {
			f.seen = expr.NewSet(a.Args)
		}
		if a.Order != nil {
			f.pending = &sorter{keys: a.Order, width: len(a.row)}
		}
	}
	return fresh
}

func (g *Grouping) carry(to *group) {
	for i, slot := range g.Carried {
		to.carried[i] = *slot
	}
}

func (g *Grouping) add(to *group) error {
	for i, a := range g.Aggregations {
		f, args := &to.folds[i], a.row[:len(a.Args)]
		if err := expr.EvalAll(a.Args, args); err != nil {
			return err
		}
		switch {
		case slices.ContainsFunc(args, value.Value.IsNull), a.Distinct && !f.seen.Insert(args):
		case f.pending == nil:
			if f.Add(args); a.Chosen != nil && a.Chosen(f.Accumulator) {
				g.carry(to)
			}
		default:
			if err := expr.EvalAll(a.OrderBy, a.row[len(args):]); err != nil {
				return err
			}
			f.pending.add(a.row)
		}
	}
	return nil
}

func (g *Grouping) yield(done *group, next Step) (err error) {
	for i, slot := range g.Carried {
		*slot = done.carried[i]
	}
	for i, a := range g.Aggregations {
		f := done.folds[i]
		if f.pending != nil {
			f.pending.sort()
			for _, r := range f.pending.rows {
				f.Add(f.pending.row(r)[:len(a.Args)])
			}
		}
		if *a.Result, err = f.Result(); err != nil {
			return err
		}
	}
	return next()
}
