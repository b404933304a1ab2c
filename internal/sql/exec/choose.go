package exec

import (
	"math"
	"slices"
	"strings"

	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/mvcc"
)

// Fetching a row through an index costs as much as scanning fetchCost rows, and a table scan has
// an overhead of scanOverhead. These are fitted to MariaDB's choices, which decide what it locks.
const (
	fetchCost    = 6
	scanOverhead = 14
	// largeSearch is the number of entries from which a search is no longer small.
	largeSearch = 4096
)

// traced reports whether what the scan reads is locked or marked, so that it must not read more to save time.
func (s *TableScan) traced() bool { return s.State.Txn.Traces(s.Request.Intent) }

// givesWay reports whether Otherwise is the better way for the current bounds.
func (s *TableScan) givesWay() (bool, error) {
	if s.IfSmall && (s.ranges[0][0] == mvcc.Everything || !s.State.Txn.CanUse(&s.Index.Index)) {
		return true, nil
	}
	entries, err := s.count(largeSearch)
	if large := entries == largeSearch; err != nil || large && (!s.IfLarge || s.traced()) || !large && !s.IfSmall {
		return false, err
	} else if large {
		if entries, err = s.count(max(largeSearch, s.Index.Rows.Data.Estimate())); err != nil {
			return false, err
		}
	}
	breakEven := fetchCost*entries - scanOverhead
	rows, err := s.Index.Rows.Data.Count(mvcc.Everything, breakEven)
	return breakEven > 0 && rows < breakEven, err
}

// leadsSoon reports whether Leading should find the rows wanted before a search would end, if they are spread evenly.
func (s *TableScan) leadsSoon() (_ bool, err error) {
	if s.wanted, err = s.Window.end(); err != nil || s.wanted > largeSearch || s.traced() || !s.State.Txn.CanUse(&s.Leading.Index.Index) {
		return false, err
	}
	breakEven := max(ManyRows, int(math.Sqrt(float64(s.wanted)*float64(s.Index.Rows.Data.Estimate()))))
	entries, err := s.count(breakEven)
	return entries == breakEven, err
}

// count returns the number of entries within the current bounds, up to a limit.
func (s *TableScan) count(limit int) (entries int, err error) {
	err = s.search("", 0, false, func(span isolation.Span) error {
		n, err := s.Index.Data.Count(span.Range, limit-entries)
		entries += n
		return err
	})
	return entries, err
}

// Merge yields the rows of a scan of a whole table, in the same order. If the table is large and
// the arms, which between them find all those rows, hold little of it, it searches them instead.
func Merge(whole *TableScan, arms []*TableScan) Source {
	return func(next Step) Step {
		var found []isolation.Row
		scan := whole.Source(next)
		for _, arm := range arms {
			arm.Source(func() error {
				found = append(found, *arm.Row)
				return nil
			})
		}
		return func() error {
			if narrow, err := areNarrow(arms, whole.Index.Data); err != nil {
				return err
			} else if !narrow {
				return scan()
			}
			defer func() { found = emptied(found) }()
			for _, arm := range arms {
				if err := arm.read(); err != nil {
					return err
				}
			}
			slices.SortFunc(found, func(a, b isolation.Row) int { return strings.Compare(a.Key, b.Key) })
			if found = slices.CompactFunc(found, func(a, b isolation.Row) bool { return a.Key == b.Key }); whole.Request.Reverse {
				slices.Reverse(found)
			}
			for _, row := range found {
				whole.load(row)
				if err := next(); err != nil {
					return err
				}
			}
			return nil
		}
	}
}

// areNarrow computes the arms' bounds, and reports whether searching them beats scanning the table.
func areNarrow(arms []*TableScan, table *mvcc.Index) (bool, error) {
	if rows, err := table.Count(mvcc.Everything, ManyRows); err != nil || rows < ManyRows {
		return false, err
	}
	entries, limit := 0, max(largeSearch, table.Estimate())
	for _, arm := range arms {
		if err := arm.bound(); err != nil || !arm.State.Txn.CanUse(&arm.Index.Index) {
			return false, err
		}
		n, err := arm.count(limit - entries)
		if entries += n; err != nil {
			return false, err
		}
	}
	rows, err := table.Count(mvcc.Everything, fetchCost*entries)
	return rows == fetchCost*entries, err
}
