package value

import (
	"strconv"
	"strings"
)

// NameRanked is the name of every type whose Definition is an Enum.
const NameRanked = "ranked"

// An Enum is a type's number, its name and its members in order, each a rank and a label.
//
// A value is held as its rank, a string that sorts as the member does and never changes. So a
// label can be renamed, or added between two others, with no change to any row or index.
type Enum string

// These start a rank and a label. No text that can be a label holds a zero byte.
const rankMark, labelMark = "\x00r", "\x00l"

// A Member is one value of an Enum.
type Member struct{ Rank, Label string }

// NewEnum returns the type of some members, which are in order.
func NewEnum(number uint32, name string, members []Member) Type {
	b := append(append(strconv.AppendUint(nil, uint64(number), 10), ' '), name...)
	for _, m := range members {
		b = append(b, rankMark+m.Rank+labelMark+m.Label...)
	}
	return Type{Kind: KindString, Collation: Exact, Name: NameRanked, Definition: string(b) + rankMark}
}

// Enum returns the definition of an enum type, or of an array of one.
func (t Type) Enum() Enum { return Enum(t.Definition) }

// Number returns what identifies the type, through any change of its name and its members.
func (e Enum) Number() uint32 {
	digits, _, _ := strings.Cut(string(e), " ")
	n, _ := strconv.ParseUint(digits, 10, 32)
	return uint32(n)
}

// Name returns the type's name.
func (e Enum) Name() string { return e.between(" ", rankMark) }

func (e Enum) between(start, end string) string {
	_, s, _ := strings.Cut(string(e), start)
	s, _, _ = strings.Cut(s, end)
	return s
}

// Members returns the members in order.
func (e Enum) Members() (members []Member) {
	for part := range strings.SplitSeq(string(e), rankMark) {
		if rank, label, ok := strings.Cut(part, labelMark); ok {
			members = append(members, Member{rank, label})
		}
	}
	return members
}

// Label returns the label of a value.
func (e Enum) Label(v Value) string { return e.between(rankMark+v.s+labelMark, rankMark) }

// Value returns the value of a label, if there is one.
func (e Enum) Value(label string) (v Value, ok bool) {
	before, _, ok := strings.Cut(string(e), labelMark+label+rankMark)
	if !ok || strings.IndexByte(label, 0) >= 0 {
		return Null, false
	}
	return String(before[strings.LastIndex(before, rankMark)+len(rankMark):]), true
}

// RankBetween returns a rank that sorts between two others, either of which may be empty for none.
// Ranks are letters and never end in "a", so there is always room.
func RankBetween(low, high string) string {
	var rank []byte
	for i := 0; ; i++ {
		floor, ceiling := byte('a'), byte('z'+1)
		if i < len(low) {
			floor = low[i]
		}
		if i < len(high) {
			ceiling = high[i]
		}
		if floor+1 < ceiling {
			return string(append(rank, floor+1))
		}
		if rank = append(rank, floor); floor < ceiling {
			high = ""
		}
	}
}
