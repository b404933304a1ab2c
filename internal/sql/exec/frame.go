package exec

import (
	"slices"
	"sort"

	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// A Frame finds the rows that a function sees. Neither of its ends ever moves back.
type Frame struct {
	Unit ast.FrameUnit
	Ends [2]FrameEnd
}

// A FrameEnd is the start or the end of a Frame.
type FrameEnd struct {
	Side ast.Side
	// Offset is nil for the current row and for the partition's end.
	Offset expr.Eval
	// Key, for a range with an offset, is the input to compare; the next input is the limit for it.
	Key SortKey
}

// in returns the function for where a row's frame starts and ends.
func (f *Frame) in(p *Partition) (func(row int) (start, end int), error) {
	var offsets [2]int
	for i, e := range f.Ends {
		if e.Offset == nil {
			continue
		}
		v, err := e.Offset()
		switch {
		case err != nil:
			return nil, err
		case v.IsNull():
			return nil, sqlerr.NullFrameOffset
		case (v.Kind().IsInteger() || v.Kind() == value.KindDecimal || v.Kind() == value.KindFloat) && v.Sign() < 0:
			return nil, sqlerr.NegativeFrameOffset
		case f.Unit != ast.FrameRange:
			offsets[i] = int(e.Side) * int(min(v.Uint(), uint64(len(p.rows))))
		}
	}
	return func(row int) (start, end int) {
		start = f.locate(p, row, 0, offsets[0])
		return start, max(start, f.locate(p, row, 1, offsets[1]))
	}, nil
}

// locate finds the start, or with a past of 1 the row after the last.
func (f *Frame) locate(p *Partition, row, past, offset int) int {
	switch e := &f.Ends[past]; {
	case e.Offset == nil && e.Side != ast.CurrentRow:
		return past * len(p.rows)
	case f.Unit == ast.FrameRows:
		return max(0, min(row+offset+past, len(p.rows)))
	case f.Unit == ast.FrameGroups || e.Offset == nil:
		return p.starts[max(0, min(p.groups[row]+offset+past, len(p.starts)-1))]
	default:
		limit := p.row(row)[e.Key.Column+1]
		return sort.Search(len(p.rows), func(i int) bool { return e.Key.compare(p.row(i)[e.Key.Column], limit) >= past })
	}
}

// Nth is NTH_VALUE of the inputs from a position on, the value and its number, which may count from the end.
func (f *Frame) Nth(first int, fromEnd bool, notPositive error) func(*Partition) (func(int) (value.Value, error), error) {
	return func(p *Partition) (func(int) (value.Value, error), error) {
		frame, err := f.in(p)
		return func(row int) (value.Value, error) {
			start, end := frame(row)
			switch n := p.row(row)[first+1]; {
			case !n.IsNull() && n.Sign() <= 0:
				return value.Null, notPositive
			case n.IsNull() || n.Int() > int64(end-start):
				return value.Null, nil
			case fromEnd:
				return p.row(end - int(n.Int()))[first], nil
			default:
				return p.row(start + int(n.Int()) - 1)[first], nil
			}
		}, err
	}
}

// Aggregate folds each frame's inputs from a position on: a filter's verdict, and then the arguments.
func (f *Frame) Aggregate(first int, a expr.Aggregate) func(*Partition) (func(int) (value.Value, error), error) {
	return func(p *Partition) (func(int) (value.Value, error), error) {
		frame, err := f.in(p)
		s := slider{Aggregate: a, partition: p, first: first, back: a.New(), start: -1}
		return func(row int) (value.Value, error) { return s.slide(frame(row)) }, err
	}
}

// A slider folds a moving frame as a queue of two stacks, so that it adds each row at most twice
// and never has to take one out. An accumulator that cannot merge starts afresh when the start moves.
type slider struct {
	expr.Aggregate
	partition *Partition
	first     int

	// back holds the rows from middle up to end, and front[i] the last i+1 before middle.
	front              []expr.Accumulator
	back               expr.Accumulator
	start, middle, end int
	result             value.Value
}

func (s *slider) add(to expr.Accumulator, row int) {
	inputs := s.partition.row(row)[s.first:]
	if args := inputs[1 : 1+len(s.Args)]; inputs[0].IsTrue() && (s.KeepsNulls || !slices.ContainsFunc(args, value.Value.IsNull)) {
		to.Add(args)
	}
}

func (s *slider) slide(start, end int) (_ value.Value, err error) {
	if start == s.start && end == s.end {
		return s.result, nil
	}
	if start > s.middle || start < s.start || end < s.end {
		s.restart(start, end)
	}
	for s.start = start; s.end < end; s.end++ {
		s.add(s.back, s.end)
	}
	all := s.back
	if start < s.middle {
		all = s.New()
		all.(expr.Merger).Merge(s.front[s.middle-start-1])
		all.(expr.Merger).Merge(s.back)
	}
	s.result, err = all.Result()
	return s.result, err
}

func (s *slider) restart(start, end int) {
	s.front, s.back, s.middle, s.end = s.front[:0], s.New(), start, start
	if _, merges := s.back.(expr.Merger); !merges {
		return
	}
	for row := end - 1; row >= start; row-- {
		suffix := s.New()
		if s.add(suffix, row); row < end-1 {
			suffix.(expr.Merger).Merge(s.front[len(s.front)-1])
		}
		s.front = append(s.front, suffix)
	}
	s.middle, s.end = end, end
}
