package exec

import (
	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/mvcc"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

// maxSpans stops IN lists on several key parts from multiplying into more searches than this.
const maxSpans = 1 << 16

// A TableScan reads a table through one of its indexes.
type TableScan struct {
	// Request's Index, Match and Emit are filled in by Source.
	Request isolation.Scan
	State   *expr.State
	Table   *catalog.Table
	Index   *catalog.Index
	// Bounds restricts the leading key parts; none means the whole index.
	Bounds []Bounds
	// Filter and IndexFilter may be nil.
	Filter, IndexFilter expr.Eval

	// Slots receives the columns in the first Fields of each row, and Row the row as stored.
	Slots  []value.Value
	Fields int
	// Used, unless nil, says which columns are worth decoding.
	Used []bool
	// LateFields of the fields, the last, are not needed by the filters, and are decoded for the rows that pass.
	LateFields int
	Row        *isolation.Row
	// Otherwise, unless nil, is run instead if the bounds hold too much of the table: with IfSmall for
	// a small search, or if the index is too new, and with IfLarge for a large one.
	Otherwise        *TableScan
	IfSmall, IfLarge bool

	// Leading, unless nil, gives the rows in the order in which a sort and then Window will take them.
	// If the bounds hold so many that it would soon find those, only they are yielded.
	Leading *TableScan
	Window  Window

	leading Step
	wanted  uint64
	pinning bool
	places  []*value.Value // by field
	seen    int            // rows ever tested
	ranges  [][]mvcc.Range
	nulls   []string // the key of NULL in each part of a unique index
}

// Source yields the rows that pass the filter.
func (s *TableScan) Source(next Step) Step {
	s.places = make([]*value.Value, s.Fields)
	for i, c := range s.Table.Columns {
		if c.Field < s.Fields && (s.Used == nil || s.Used[i]) {
			s.places[c.Field] = &s.Slots[i]
		}
	}
	if s.Leading != nil {
		s.leading = Limit(s.Leading.Source, func() (_, _ uint64, err error) { return 0, s.wanted, nil })(next)
	}
	s.Request.Index, s.Request.Match, s.Request.Emit = &s.Index.Index, s.matcher(s.Filter), next
	if s.IndexFilter != nil {
		s.Request.MatchIndexed = s.matcher(s.IndexFilter)
	}
	if s.Index.Unique {
		for _, p := range s.Index.Parts {
			s.nulls = append(s.nulls, KeyPart{s.Table, p}.null().Low)
		}
	}
	if s.Otherwise != nil {
		s.Otherwise.Source(next)
	}
	return s.run
}

func (s *TableScan) matcher(filter expr.Eval) func(isolation.Row) (bool, error) {
	if filter == nil {
		return func(row isolation.Row) (bool, error) {
			s.seen++
			s.load(row)
			return true, nil
		}
	}
	early, late := s.places[:s.Fields-s.LateFields], s.places[s.Fields-s.LateFields:]
	return func(row isolation.Row) (bool, error) {
		*s.Row = row
		s.seen++
		rest, ok := value.ReadFields(row.Value, early)
		if !ok {
			s.load(row)
		}
		if v, err := filter(); err != nil || !v.IsTrue() {
			return false, err
		}
		if len(late) > 0 {
			if _, ok = value.ReadFields(rest, late); !ok {
				s.load(row)
			}
		}
		return true, nil
	}
}

func (s *TableScan) load(row isolation.Row) {
	*s.Row = row
	if _, ok := value.ReadFields(row.Value, s.places); !ok { // it is older than a column
		s.Table.Decode(row.Value, s.Slots, s.Fields)
	}
}

// unpinLater sees to it that a cached plan does not keep evicted segments in memory.
func (s *TableScan) unpinLater() {
	if s.pinning || !s.State.Memory.Evicting() {
		return
	}
	s.pinning = true
	s.State.AtEnd(func() {
		clear(s.Slots)
		s.Request.Forget()
		*s.Row, s.pinning = isolation.Row{}, false
	})
}

func (s *TableScan) run() error {
	s.unpinLater()
	if len(s.Bounds) == 0 {
		return s.State.Txn.Scan(&s.Request, isolation.Span{Range: mvcc.Everything})
	}
	if err := s.bound(); err != nil || len(s.ranges[0]) == 0 {
		return err
	}
	if s.Leading != nil {
		if soon, err := s.leadsSoon(); err != nil {
			return err
		} else if soon {
			return s.leading()
		}
	}
	if s.Otherwise != nil {
		if other, err := s.givesWay(); err != nil {
			return err
		} else if other {
			return s.Otherwise.run()
		}
	}
	return s.read()
}

// bound computes the ranges. If a part has none, so has the first.
func (s *TableScan) bound() error {
	s.ranges = s.ranges[:0]
	spans := 1
	for _, bounds := range s.Bounds {
		ranges, err := bounds()
		if err != nil || len(ranges) == 0 {
			s.ranges = append(s.ranges[:0], nil)
			return err
		}
		if spans > 1 && spans*len(ranges) > maxSpans {
			break
		}
		s.ranges, spans = append(s.ranges, ranges), spans*len(ranges)
	}
	return nil
}

func (s *TableScan) read() error {
	s.unpinLater()
	return s.search("", 0, s.Index.Unique, func(span isolation.Span) error { return s.State.Txn.Scan(&s.Request, span) })
}

// search visits the ranges of one key part under a prefix of equal values, going on to the next
// part from each range that is a single value.
func (s *TableScan) search(prefix string, part int, unique bool, visit func(isolation.Span) error) error {
	ranges := s.ranges[part]
	for i, r := range ranges {
		if s.Request.Reverse {
			r = ranges[len(ranges)-1-i]
		}
		point := isPoint(r)
		unique := unique && point && r.Low != s.nulls[part]
		var err error
		switch {
		case r.Empty():
		case point && part+1 < len(s.ranges):
			err = s.search(prefix+r.Low, part+1, unique, visit)
		default:
			r = mvcc.Range{Low: prefix + r.Low, High: prefix + r.High}
			err = visit(isolation.Span{Range: r, Exact: point, Unique: unique && part+1 == len(s.nulls)})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Fetch yields the row with a key in the clustered index, if it is still there.
func (s *TableScan) Fetch(key *value.Value) Source {
	return func(next Step) Step {
		s.Source(next)
		return func() error { return s.State.Txn.Scan(&s.Request, isolation.Equal(key.Str(), true)) }
	}
}
