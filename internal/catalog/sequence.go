package catalog

import (
	"regexp"
	"strings"
)

// A Sequence is a rule for handing out numbers. Its state is a position, which fits a counter: how
// far the next number lies from Start, modulo 2^64. Some int64 must lie outside its bounds, to
// stand for a sequence that has run out.
type Sequence struct {
	Start     int64 `json:"start"`
	Increment int64 `json:"increment"`
	Least     int64 `json:"least"`
	Greatest  int64 `json:"greatest"`
	Cycle     bool  `json:"cycle,omitempty"`
	// Size is the bytes of its integer type.
	Size int `json:"size"`
}

// Holds reports whether a number is within the bounds.
func (s *Sequence) Holds(n int64) bool { return s.Least <= n && n <= s.Greatest }

// At returns the number at a position; ok is false if the sequence has run out.
func (s *Sequence) At(position uint64) (n int64, ok bool) {
	n = s.Start + int64(position)
	return n, s.Holds(n)
}

// Position returns the position at which n comes next.
func (s *Sequence) Position(n int64) uint64 { return uint64(n - s.Start) }

// After returns the position that follows n.
func (s *Sequence) After(n int64) uint64 {
	next, ascending := n+s.Increment, s.Increment > 0
	switch {
	case next > n == ascending && s.Holds(next):
	case !s.Cycle:
		next = s.Greatest + 1
	case ascending:
		next = s.Least
	default:
		next = s.Greatest
	}
	return s.Position(next)
}

var plainName = regexp.MustCompile(`^[a-z_][a-z0-9_]*$`)

// NextValueOf returns the call that draws from a sequence, as a default keeps it.
func NextValueOf(sequence Name) string {
	quote := func(name string) string {
		if plainName.MatchString(name) {
			return name
		}
		return `"` + strings.NewReplacer(`"`, `""`, `'`, `''`).Replace(name) + `"`
	}
	return "nextval('" + quote(sequence.SchemaName()) + "." + quote(sequence.Table) + "'::regclass)"
}
