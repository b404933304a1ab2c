package exec

import (
	"errors"

	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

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
func Sort(state *expr.State, src Source, row []value.Value, by Sorting) Source {
	return func(next Step) Step {
		s := sorter{keys: by.Keys, rows: state.Rows(len(row))}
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
