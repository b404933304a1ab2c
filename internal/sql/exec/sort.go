package exec

import (
	"cmp"
	"errors"
	"math"
	"math/bits"
	"slices"

	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

// A SortKey is a position in a row and how it orders.
type SortKey struct {
	Column     int
	Collation  value.Collation
	Descending bool
	NullsHigh  bool
}

// A sorter holds rows and orders references to them.
type sorter struct {
	keys         []SortKey
	rows         expr.Rows
	order, spare []sortedRow
}

type sortedRow struct {
	lead   uint64 // of the first key; most comparisons need no more
	number int
}

func (s *sorter) lead(row []value.Value) uint64 {
	if len(s.keys) == 0 {
		return 0
	}
	k := &s.keys[0]
	lead := value.Lead(row[k.Column], k.Collation)
	if k.NullsHigh && row[k.Column].IsNull() {
		lead = math.MaxUint64
	}
	if k.Descending {
		return ^lead
	}
	return lead
}

func (s *sorter) add(row []value.Value) {
	s.order = append(s.order, sortedRow{s.lead(row), s.rows.Len()})
	s.rows.Add(row)
}

func (s *sorter) row(r sortedRow) []value.Value { return s.rows.At(r.number) }

func (s *sorter) compare(a, b []value.Value) int {
	for _, k := range s.keys {
		x, y := &a[k.Column], &b[k.Column]
		if order := value.Compare(*x, *y, k.Collation); order != 0 {
			if k.Descending != (k.NullsHigh && (x.IsNull() || y.IsNull())) {
				return -order
			}
			return order
		}
	}
	return 0
}

// sort keeps equal rows in order of arrival. It orders the leads, and then each run of equal ones.
func (s *sorter) sort() {
	s.spare = slices.Grow(s.spare[:0], len(s.order))
	sortLeads(s.order, s.spare[:len(s.order)])
	for rest := s.order; len(rest) > 1; {
		n := 1
		for n < len(rest) && rest[n].lead == rest[0].lead {
			n++
		}
		if n > 1 {
			slices.SortFunc(rest[:n], func(a, b sortedRow) int { return cmp.Or(s.compare(s.row(a), s.row(b)), a.number-b.number) })
		}
		rest = rest[n:]
	}
}

// insertionSortRows is the most rows that sortLeads does not divide further.
const insertionSortRows = 24

// sortLeads is a stable radix sort, each round on the eight highest bits in which the leads differ.
func sortLeads(rows, spare []sortedRow) {
	if len(rows) <= insertionSortRows {
		for i, r := range rows {
			for ; i > 0 && rows[i-1].lead > r.lead; i-- {
				rows[i] = rows[i-1]
			}
			rows[i] = r
		}
		return
	}
	var differing uint64
	for _, r := range rows {
		differing |= r.lead ^ rows[0].lead
	}
	if differing == 0 {
		return
	}
	shift := max(0, bits.Len64(differing)-8)
	var places [256]int
	for _, r := range rows {
		places[byte(r.lead>>shift)]++
	}
	start := 0
	for i, count := range &places {
		places[i], start = start, start+count
	}
	for _, r := range rows {
		place := &places[byte(r.lead>>shift)]
		spare[*place] = r
		*place++
	}
	copy(rows, spare)
	start = 0
	for _, end := range &places {
		if end-start > 1 {
			sortLeads(rows[start:end], spare[start:end])
		}
		start = end
	}
}

// shrink sorts, drops repeats if the rows are to be distinct, and keeps at most n rows.
func (s *sorter) shrink(n uint64, distinct bool) {
	if s.sort(); distinct {
		s.order = slices.CompactFunc(s.order, func(a, b sortedRow) bool { return a.lead == b.lead && s.compare(s.row(a), s.row(b)) == 0 })
	}
	s.order = s.order[:min(n, uint64(len(s.order)))]
}

// repack frees the room of the rows that shrink has dropped.
func (s *sorter) repack() {
	kept := expr.Rows{Width: s.rows.Width}
	for i, r := range s.order {
		kept.Add(s.row(r))
		s.order[i].number = i
	}
	s.rows = kept
}

func (s *sorter) reset() {
	s.rows.Reset()
	s.order, s.spare = emptied(s.order), emptied(s.spare)
}

// A Sorting says how to order rows. With no keys it only buffers them.
type Sorting struct {
	Keys []SortKey
	// Distinct keeps only the first of the rows with equal keys.
	Distinct bool
	// Window, unless nil, is the LIMIT that follows; little more than the rows up to its end are held.
	Window Window
	// Presorted is set if the rows come in the order of the first key, so that the window ends the reading.
	Presorted bool
}

// minShrink is the fewest rows that are worth shrinking before the end.
const minShrink = 256

// Sort reads all of src and then yields it in order.
func Sort(src Source, row []value.Value, by Sorting) Source {
	return func(next Step) Step {
		s := sorter{keys: by.Keys, rows: expr.Rows{Width: len(row)}}
		var wanted uint64
		var shrinkAt int
		var enough bool
		var last []value.Value // unless nil, enough rows are held that come no later than this one
		run := src(func() error {
			if last != nil && s.compare(row, last) >= 0 {
				if k := &s.keys[0]; by.Presorted && value.Compare(row[k.Column], last[k.Column], k.Collation) != 0 {
					enough = true
					return isolation.ErrStop
				}
				return nil
			}
			if s.add(row); len(s.order) >= shrinkAt && (by.Distinct || uint64(len(s.order)/2) > wanted) {
				s.shrink(wanted, by.Distinct)
				s.repack()
				if shrinkAt = max(minShrink, 4*len(s.order)); len(s.keys) > 0 && wanted > 0 && uint64(len(s.order)) == wanted {
					last = append(last[:0], s.row(s.order[wanted-1])...)
				}
			}
			return nil
		})
		return func() (err error) {
			defer s.reset()
			if wanted, shrinkAt, last, enough = NoLimit, minShrink, nil, false; by.Window != nil {
				if wanted, err = by.Window.end(); err != nil {
					return err
				}
			}
			if by.Presorted {
				shrinkAt = 0
			}
			if err := run(); err != nil && (!enough || !errors.Is(err, isolation.ErrStop)) {
				return err
			}
			s.shrink(wanted, by.Distinct)
			for _, r := range s.order {
				copy(row, s.row(r))
				if err := next(); err != nil {
					return err
				}
			}
			return nil
		}
	}
}
