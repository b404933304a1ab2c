package exec

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"unicode/utf8"

	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

// A SortKey is a position in a row and how it orders.
type SortKey struct {
	Column     int
	Collation  value.Collation
	Descending bool
	NullsHigh  bool
	listed     *value.Type // if it orders its values by their places among its members
}

// OrderOf returns the key that orders a position as its type asks.
func OrderOf(column int, t value.Type) SortKey {
	k := SortKey{Column: column, Collation: t.Collation}
	if t.Members != "" {
		k.listed = &t
	}
	return k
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
	return s.keys[0].lead(row[s.keys[0].Column])
}

func (k *SortKey) lead(v value.Value) uint64 {
	if k.listed != nil {
		v = k.listed.Ordinal(v)
	}
	lead := value.Lead(v, k.Collation)
	if k.NullsHigh && v.IsNull() {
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

func (k *SortKey) compare(x, y value.Value) int {
	order := value.Compare(x, y, k.Collation)
	if order != 0 && k.listed != nil {
		order = value.Compare(k.listed.Ordinal(x), k.listed.Ordinal(y), k.Collation)
	}
	if k.Descending != (k.NullsHigh && (x.IsNull() || y.IsNull())) {
		return -order
	}
	return order
}

func (s *sorter) compare(a, b []value.Value) int {
	for i := range s.keys {
		k := &s.keys[i]
		if order := k.compare(a[k.Column], b[k.Column]); order != 0 {
			return order
		}
	}
	return 0
}

// sort keeps equal rows in order of arrival.
func (s *sorter) sort() {
	if len(s.keys) > 0 {
		s.spare = slices.Grow(s.spare[:0], len(s.order))
		s.sortFrom(s.order, 0, 0)
	}
}

// sortFrom orders rows whose leads are of one key, less its first skip bytes, and then each run of equal leads.
func (s *sorter) sortFrom(rows []sortedRow, key, skip int) {
	sortLeads(rows, s.spare[:len(rows)])
	for len(rows) > 1 {
		n := 1
		for n < len(rows) && rows[n].lead == rows[0].lead {
			n++
		}
		if n > 1 && (n <= insertionSortRows || !s.sortDeeper(rows[:n], key, skip)) {
			slices.SortFunc(rows[:n], func(a, b sortedRow) int { return cmp.Or(s.compare(s.row(a), s.row(b)), a.number-b.number) })
		}
		rows = rows[n:]
	}
}

// sortDeeper orders a run by new leads: of the next key if this one is the same in all, or of what
// follows the start that its strings share. It reports whether it could.
func (s *sorter) sortDeeper(run []sortedRow, key, skip int) bool {
	column := s.keys[key].Column
	first, lead := s.row(run[0])[column], run[0].lead
	same, shared := true, len(first.Str())
	for _, r := range run {
		v, n := s.row(r)[column], 0
		if text := v.Str(); v.Kind() == value.KindString && !v.IsBlob() && !s.keys[key].Collation.Structured() {
			for n = min(skip, shared); n < min(shared, len(text)) && text[n] == first.Str()[n] && text[n] < utf8.RuneSelf; {
				n++
			}
		}
		same, shared = same && v == first, n
	}
	switch {
	case same && key+1 == len(s.keys):
		return true
	case same:
		key, shared = key+1, 0
	case shared <= skip:
		return false
	}
	for i, r := range run {
		v := s.row(r)[s.keys[key].Column]
		if shared > 0 {
			v = value.String(v.Str()[shared:])
		}
		run[i].lead = s.keys[key].lead(v)
	}
	s.sortFrom(run, key, shared)
	for i := range run {
		run[i].lead = lead
	}
	return true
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
	kept := expr.Rows{Width: s.rows.Width, Budget: s.rows.Budget}
	for i, r := range s.order {
		kept.Add(s.row(r))
		s.order[i].number = i
	}
	s.rows.Reset()
	s.rows = kept
}

func (s *sorter) reset() {
	s.rows.Reset()
	s.order, s.spare = emptied(s.order), emptied(s.spare)
}
