package ast

// An Over is a call of a window function, or of an aggregate over a window.
type Over struct {
	isExpr
	Function Expr // a *Call or an *Aggregate
	Window   *Window
}

// A Window is what follows OVER, or an entry of the WINDOW clause.
type Window struct {
	Name string // in the WINDOW clause
	// Base names a window that this one extends or, with Same, is.
	Base        string
	Same        bool
	PartitionBy []Expr
	OrderBy     []Order
	Frame       *Frame
}

// FrameUnit is what a frame's offsets count.
type FrameUnit uint8

// The units.
const (
	FrameRange FrameUnit = iota
	FrameRows
	FrameGroups
)

// A Frame is the rows around the current one that a function sees.
type Frame struct {
	Unit       FrameUnit
	Start, End Bound
}

// A Bound is an end of a frame. With a Side and no Offset, it is the partition's.
type Bound struct {
	Side   Side
	Offset Expr
}

// Side is where a Bound lies.
type Side int8

// The sides.
const (
	Preceding Side = iota - 1
	CurrentRow
	Following
)

// A Grouping is GROUPING(Keys): a bit for each key that the row's grouping set leaves out.
type Grouping struct {
	isExpr
	Keys []Expr
}

// Rollup returns the grouping sets of ROLLUP over the first n keys.
func Rollup(n int) (sets []KeySet) {
	for ; n >= 0; n-- {
		sets = append(sets, 1<<n-1)
	}
	return sets
}

// A KeySet has one bit for each key of GROUP BY, of which there are then at most MaxSetKeys.
type KeySet uint64

// MaxSetKeys is the most keys that grouping sets can be made of.
const MaxSetKeys = 63
