package exec

import (
	"cmp"
	"math"
	"slices"

	"github.com/isola/isola/internal/value"
)

// A SortKey is a position in a row and how it orders.
type SortKey struct {
	Column     int
	Collation  value.Collation
	Descending bool
	NullsHigh  bool
}

// keptSortSlots is the largest buffer that a plan keeps between executions.
const keptSortSlots = 4096

// A sorter holds rows end to end and orders references to them.
type sorter struct {
	keys   []SortKey
	width  int
	values []value.Value
	rows   []sortedRow
}

type sortedRow struct {
	lead   uint64 // of the first key; most comparisons need no more
	offset int
}

func (s *sorter) add(row []value.Value) {
	r := sortedRow{offset: len(s.values)}
	if len(s.keys) > 0 {
		k := &s.keys[0]
		if r.lead = value.Lead(row[k.Column], k.Collation); k.NullsHigh && row[k.Column].IsNull() {
			r.lead = math.MaxUint64
		}
		if k.Descending {
			r.lead = ^r.lead
		}
	}
	s.rows, s.values = append(s.rows, r), append(s.values, row...)
}

func (s *sorter) row(r sortedRow) []value.Value { return s.values[r.offset : r.offset+s.width] }

func (s *sorter) compare(a, b sortedRow) int {
	if a.lead != b.lead {
		return cmp.Compare(a.lead, b.lead)
	}
	for _, k := range s.keys {
		x, y := &s.values[a.offset+k.Column], &s.values[b.offset+k.Column]
		if order := value.Compare(*x, *y, k.Collation); order != 0 {
			if k.Descending != (k.NullsHigh && (x.IsNull() || y.IsNull())) {
				return -order
			}
			return order
		}
	}
	return 0
}

// sort keeps equal rows in order of arrival.
func (s *sorter) sort() {
	slices.SortFunc(s.rows, func(a, b sortedRow) int {
		if a.lead < b.lead {
			return -1
		} else if a.lead > b.lead {
			return 1
		}
		return cmp.Or(s.compare(a, b), a.offset-b.offset)
	})
}

// shrink sorts, drops repeats if the rows are to be distinct, and keeps at most n rows.
func (s *sorter) shrink(n uint64, distinct bool) {
	if s.sort(); distinct {
		s.rows = slices.CompactFunc(s.rows, func(a, b sortedRow) bool { return s.compare(a, b) == 0 })
	}
	s.rows = s.rows[:min(n, uint64(len(s.rows)))]
}

// repack frees the room of the rows that shrink has dropped.
func (s *sorter) repack() {
	slices.SortFunc(s.rows, func(a, b sortedRow) int { return a.offset - b.offset })
	for i, r := range s.rows {
		s.rows[i].offset = i * s.width
		copy(s.row(s.rows[i]), s.row(r))
	}
	s.values = slices.Delete(s.values, len(s.rows)*s.width, len(s.values))
}

func (s *sorter) reset() {
	if cap(s.values) > keptSortSlots {
		s.values, s.rows = nil, nil
	}
	clear(s.values)
	s.values, s.rows = s.values[:0], s.rows[:0]
}

// A Sorting says how to order rows. With no keys it only buffers them.
type Sorting struct {
	Keys []SortKey
	// Distinct keeps only the first of the rows with equal keys.
	Distinct bool
	// Window, unless nil, is the LIMIT that follows; little more than the rows up to its end are held.
	Window Window
}

// minShrink is the fewest rows that are worth shrinking before the end.
const minShrink = 1024

// Sort reads all of src and then yields it in order.
func Sort(src Source, row []value.Value, by Sorting) Source {
	return func(next Step) Step {
		s := sorter{keys: by.Keys, width: len(row)}
		var wanted uint64
		var shrinkAt int
		run := src(func() error {
			if s.add(row); len(s.rows) >= shrinkAt && (by.Distinct || uint64(len(s.rows)/2) > wanted) {
				s.shrink(wanted, by.Distinct)
				s.repack()
				shrinkAt = max(minShrink, 4*len(s.rows))
			}
			return nil
		})
		return func() error {
			defer s.reset()
			if wanted, shrinkAt = NoLimit, minShrink; by.Window != nil {
				offset, count, err := by.Window()
				if err != nil {
					return err
				}
				wanted = offset + min(count, NoLimit-offset)
			}
			if err := run(); err != nil {
				return err
			}
			s.shrink(wanted, by.Distinct)
			for _, r := range s.rows {
				copy(row, s.row(r))
				if err := next(); err != nil {
					return err
				}
			}
			return nil
		}
	}
}
