package expr

import "github.com/isola/isola/internal/value"

// A Set counts rows whose values in each column are of one kind, or are all integers. Only as many
// leading values count as it has columns.
type Set struct {
	columns []Expr
	counts  map[string]int
	key     []byte
}

// NewSet returns an empty set for rows of the given expressions.
func NewSet(columns []Expr) *Set { return &Set{columns: columns} }

// Key returns the bytes that stand for a row. They sort as the rows do, and are valid until the
// next call.
func (s *Set) Key(row []value.Value) []byte {
	s.key = s.key[:0]
	for i := range s.columns {
		s.key = value.AppendKey(s.key, row[i], s.columns[i].Type.Collation)
	}
	return s.key
}

// Count returns how many times the row is in the set.
func (s *Set) Count(row []value.Value) int { return s.counts[string(s.Key(row))] }

// Add changes the row's count.
func (s *Set) Add(row []value.Value, change int) { s.put(s.Count(row) + change) }

// Insert adds the row unless it is there, and reports whether it was new.
func (s *Set) Insert(row []value.Value) bool {
	fresh := s.Count(row) == 0
	if fresh {
		s.put(1)
	}
	return fresh
}

func (s *Set) put(count int) {
	if s.counts == nil {
		s.counts = map[string]int{}
	}
	s.counts[string(s.key)] = count
}

// Reset empties the set, keeping its memory only if that is little.
func (s *Set) Reset() {
	if len(s.counts) > 1024 {
		s.counts = nil
	}
	clear(s.counts)
}
