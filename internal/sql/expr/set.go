package expr

import (
	"math"
	"math/bits"

	"github.com/isola/isola/internal/value"
)

// A Set numbers distinct rows from 0, in order of arrival. The values in each column are of one kind,
// or are all integers. Only as many leading values count as it has columns.
type Set struct {
	collations []value.Collation
	rows       Rows
	// table is open-addressed by the top bits of a hash, and at most half full.
	table []member
	shift int
}

type member struct {
	hash   uint32
	number uint32 // plus one, so that zero is an empty place
	small  uint32 // as Set.small has it, which spares a search the visit to the row
}

// The sizes of a new table, and of the largest that Reset keeps.
const (
	firstTable = 16
	keptTable  = 2048
)

// NewSet returns an empty set for rows of the given expressions.
func NewSet(state *State, columns []Expr) *Set {
	s := &Set{rows: state.Rows(len(columns))}
	for i := range columns {
		s.collations = append(s.collations, columns[i].Type.Collation)
	}
	return s
}

// Len returns the number of rows.
func (s *Set) Len() int { return s.rows.Len() }

// Rows returns the rows by their numbers, only to be read.
func (s *Set) Rows() *Rows { return &s.rows }

// Find returns the number of a row, or -1.
func (s *Set) Find(row []value.Value) int {
	if s.Len() == 0 {
		return -1
	}
	place, _ := s.locate(row)
	return int(place.number) - 1
}

// Insert adds the row unless it is there, and returns its number and whether it was new.
func (s *Set) Insert(row []value.Value) (number int, fresh bool) {
	if 2*s.Len() >= len(s.table) {
		s.grow()
	}
	place, hash := s.locate(row)
	if fresh = place.number == 0; fresh {
		s.rows.Add(row)
		*place = member{hash, uint32(s.Len()), s.small(row)}
	}
	return int(place.number) - 1, fresh
}

// locate returns the place where a row is, or would be.
func (s *Set) locate(row []value.Value) (place *member, hash uint32) {
	var whole uint64
	for i, c := range s.collations {
		whole = value.Hash(whole, row[i], c)
	}
	hash = uint32(whole >> 32)
	for at, small := int(hash>>s.shift), s.small(row); ; at++ {
		if place = &s.table[at&(len(s.table)-1)]; place.number == 0 ||
			place.hash == hash && (small != 0 && place.small == small || s.equal(s.rows.At(int(place.number-1)), row)) {
			return place, hash
		}
	}
}

// small returns one more than a row's only value if that is an integer that fits, and otherwise zero.
func (s *Set) small(row []value.Value) uint32 {
	if len(s.collations) != 1 || !row[0].Kind().IsInteger() || row[0].Uint() >= math.MaxUint32 {
		return 0
	}
	return uint32(row[0].Uint()) + 1
}

func (s *Set) equal(a, b []value.Value) bool {
	for i, c := range s.collations {
		if a[i] != b[i] && value.Compare(a[i], b[i], c) != 0 {
			return false
		}
	}
	return true
}

func (s *Set) grow() {
	old := s.table
	s.table = make([]member, max(firstTable, 2*len(old)))
	s.shift = bits.LeadingZeros32(uint32(len(s.table) - 1))
	for _, m := range old {
		if m.number != 0 {
			at := int(m.hash >> s.shift)
			for s.table[at].number != 0 {
				at = (at + 1) & (len(s.table) - 1)
			}
			s.table[at] = m
		}
	}
}

// Reset empties the set, keeping its memory only if that is little.
func (s *Set) Reset() {
	if len(s.table) > keptTable {
		s.table = nil
	}
	clear(s.table)
	s.rows.Reset()
}
