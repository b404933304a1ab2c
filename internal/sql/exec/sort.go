package exec

import (
	"cmp"
	"slices"

	"github.com/isola/isola/internal/value"
)

// A SortKey is a position in a row and how it orders.
type SortKey struct {
	Column     int
	Collation  value.Collation
	Descending bool
}

// keptSortSlots is the largest buffer that a plan keeps between executions.
const keptSortSlots = 4096

// A sorter holds rows end to end and orders their offsets.
type sorter struct {
	keys    []SortKey
	width   int
	values  []value.Value
	offsets []int
}

func (s *sorter) add(row []value.Value) {
	s.offsets, s.values = append(s.offsets, len(s.values)), append(s.values, row...)
}

func (s *sorter) row(offset int) []value.Value { return s.values[offset : offset+s.width] }

// sort keeps equal rows in order of arrival.
func (s *sorter) sort() {
	slices.SortFunc(s.offsets, func(a, b int) int {
		for _, k := range s.keys {
			if order := value.Compare(s.values[a+k.Column], s.values[b+k.Column], k.Collation); order != 0 {
				if k.Descending {
					return -order
				}
				return order
			}
		}
		return cmp.Compare(a, b)
	})
}

// keepFirst drops all but the first n rows in order.
func (s *sorter) keepFirst(n int) {
	s.sort()
	kept := s.offsets[:n]
	slices.Sort(kept)
	for i, offset := range kept {
		copy(s.row(i*s.width), s.row(offset))
		kept[i] = i * s.width
	}
	clear(s.values[n*s.width:])
	s.offsets, s.values = kept, s.values[:n*s.width]
}

func (s *sorter) reset() {
	if cap(s.values) > keptSortSlots {
		s.values, s.offsets = nil, nil
	}
	clear(s.values)
	s.values, s.offsets = s.values[:0], s.offsets[:0]
}

// Sort reads all of src and then yields it in order; with no keys it only buffers. If a window
// follows, it holds little more than the rows up to the window's end.
func Sort(src Source, row []value.Value, keys []SortKey, window Window) Source {
	return func(next Step) Step {
		s := sorter{keys: keys, width: len(row)}
		var wanted uint64
		run := src(func() error {
			if s.add(row); uint64(len(s.offsets))/2 > wanted && len(s.offsets) > 512 {
				s.keepFirst(int(wanted))
			}
			return nil
		})
		return func() error {
			defer s.reset()
			if wanted = NoLimit; window != nil {
				offset, count, err := window()
				if err != nil {
					return err
				}
				wanted = offset + min(count, NoLimit-offset)
			}
			if err := run(); err != nil {
				return err
			}
			s.sort()
			for _, offset := range s.offsets {
				copy(row, s.row(offset))
				if err := next(); err != nil {
					return err
				}
			}
			return nil
		}
	}
}
