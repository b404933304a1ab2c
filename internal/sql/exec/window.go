package exec

import (
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

// A Windowing computes the window functions that share a partitioning and an order.
type Windowing struct {
	State *expr.State
	// Inputs are computed for each row and kept with it: the keys, and what the calls need.
	Inputs           []expr.Expr
	Partition, Order []SortKey
	Calls            []*WindowCall
	// Places are the slots that are read afterwards.
	Places []*value.Value
}

// A WindowCall is one window function. Start is called for each partition, and what it returns for
// each row of that in turn.
type WindowCall struct {
	Start  func(*Partition) (func(row int) (value.Value, error), error)
	Result *value.Value
}

// A Partition is sorted rows of inputs. Rows that the order does not tell apart form a peer group.
type Partition struct {
	state  *expr.State
	all    *sorter
	rows   []sortedRow
	groups []int // of each row
	starts []int // of each group, and then the number of rows
}

func (p *Partition) row(i int) []value.Value { return p.all.row(p.rows[i]) }

// peers returns where a row's group starts and ends.
func (p *Partition) peers(i int) (start, end int) {
	return p.starts[p.groups[i]], p.starts[p.groups[i]+1]
}

// Source reads all of src, and yields it partition by partition with the calls' results.
func (w *Windowing) Source(src Source) Source {
	return func(next Step) Step {
		row := make([]value.Value, len(w.Inputs)+len(w.Places))
		s := sorter{keys: append(append([]SortKey{}, w.Partition...), w.Order...), rows: w.State.Rows(len(row))}
		run := src(func() error {
			for i, place := range w.Places {
				row[len(w.Inputs)+i] = *place
			}
			err := expr.EvalAll(w.Inputs, row)
			s.add(row)
			return err
		})
		return func() error {
			defer s.reset()
			err := run()
			if err != nil {
				return err
			}
			s.sort()
			p := Partition{state: w.State, all: &s}
			for rest := s.order; err == nil && len(rest) > 0; rest = rest[len(p.rows):] {
				w.cut(&p, rest)
				err = w.yield(&p, next)
			}
			return err
		}
	}
}

// cut makes p the first partition of the rows.
func (w *Windowing) cut(p *Partition, rows []sortedRow) {
	partition, order := sorter{keys: w.Partition}, sorter{keys: w.Order}
	p.rows, p.groups, p.starts = rows, append(p.groups[:0], 0), append(p.starts[:0], 0)
	n := 1
	for ; n < len(rows) && partition.compare(p.row(0), p.row(n)) == 0; n++ {
		if order.compare(p.row(n-1), p.row(n)) != 0 {
			p.starts = append(p.starts, n)
		}
		p.groups = append(p.groups, len(p.starts)-1)
	}
	p.rows, p.starts = rows[:n], append(p.starts, n)
}

func (w *Windowing) yield(p *Partition, next Step) (err error) {
	results := make([]func(int) (value.Value, error), len(w.Calls))
	for i, call := range w.Calls {
		if results[i], err = call.Start(p); err != nil {
			return err
		}
	}
	for row := 0; err == nil && row < len(p.rows); row++ {
		for i, call := range w.Calls {
			if *call.Result, err = results[i](row); err != nil {
				return err
			}
		}
		for i, v := range p.row(row)[len(w.Inputs):] {
			*w.Places[i] = v
		}
		if err = w.State.Interrupted(); err == nil {
			err = next()
		}
	}
	return err
}

// A WindowFunction gives a result for a row of a partition.
type WindowFunction func(p *Partition, row int) (value.Value, error)

// Start is for a WindowCall.
func (f WindowFunction) Start(p *Partition) (func(int) (value.Value, error), error) {
	return func(row int) (value.Value, error) { return f(p, row) }, nil
}

// Ranks are the window functions that count rows, and Fractions those that give a share of them.
var (
	Ranks = map[string]WindowFunction{
		"row_number": func(_ *Partition, row int) (value.Value, error) { return value.Int(int64(row + 1)), nil },
		"rank": func(p *Partition, row int) (value.Value, error) {
			return value.Int(int64(p.starts[p.groups[row]] + 1)), nil
		},
		"dense_rank": func(p *Partition, row int) (value.Value, error) { return value.Int(int64(p.groups[row] + 1)), nil },
	}
	Fractions = map[string]WindowFunction{
		"percent_rank": func(p *Partition, row int) (value.Value, error) {
			start, _ := p.peers(row)
			return value.Float(float64(start) / float64(max(1, len(p.rows)-1))), nil
		},
		"cume_dist": func(p *Partition, row int) (value.Value, error) {
			_, end := p.peers(row)
			return value.Float(float64(end) / float64(len(p.rows))), nil
		},
	}
)

// Tile is NTILE of the input at a position. The larger tiles come first.
func Tile(count int, notPositive error) WindowFunction {
	return func(p *Partition, row int) (value.Value, error) {
		tiles := p.row(0)[count]
		if tiles.IsNull() {
			return value.Null, nil
		} else if tiles.Sign() <= 0 {
			return value.Null, notPositive
		}
		i, size, larger := int64(row), int64(len(p.rows))/tiles.Int(), int64(len(p.rows))%tiles.Int()
		if i < larger*(size+1) {
			return value.Int(i/(size+1) + 1), nil
		}
		return value.Int((i-larger)/size + 1), nil
	}
}

// Shifted is LEAD, or with a direction of -1 LAG, of the inputs from a position on: the value, the
// distance and the default.
func Shifted(first int, direction int64) WindowFunction {
	return func(p *Partition, row int) (value.Value, error) {
		args := p.row(row)[first:]
		if args[1].IsNull() {
			return value.Null, nil
		}
		if other := int64(row) + direction*args[1].Int(); other >= 0 && other < int64(len(p.rows)) {
			return p.row(int(other))[first], nil
		}
		return args[2], nil
	}
}
