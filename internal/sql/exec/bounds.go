package exec

import (
	"slices"
	"strings"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/mvcc"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

// Bounds computes, for the current execution, where the values that a condition lets through lie
// in one key part: ranges of encoded values, sorted and apart, valid until the next call. Those of
// Like, and any on a prefix, hold more than the condition does.
type Bounds func() ([]mvcc.Range, error)

// A KeyPart is a part of a table's key, for which to build Bounds.
type KeyPart struct {
	Table *catalog.Table
	catalog.Part
}

// point returns the range of one value.
func (p KeyPart) point(v value.Value, scratch []byte) mvcc.Range {
	high := string(append(p.Table.AppendPart(scratch, p.Part, v), mvcc.End...))
	return mvcc.Range{Low: high[:len(high)-len(mvcc.End)], High: high}
}

func isPoint(r mvcc.Range) bool {
	return r.Low != "" && len(r.High) == len(r.Low)+len(mvcc.End) && r.High[:len(r.Low)] == r.Low && r.High[len(r.Low):] == mvcc.End
}

func (p KeyPart) null() mvcc.Range { return p.point(value.Null, nil) }

func (p KeyPart) notNull() mvcc.Range {
	if p.Descending {
		return mvcc.Range{High: p.null().Low}
	}
	return mvcc.Range{Low: p.null().High, High: mvcc.End}
}

// IsNull bounds the part to NULL, or with not to all else.
func (p KeyPart) IsNull(not bool) Bounds {
	ranges := []mvcc.Range{p.null()}
	if not {
		ranges[0] = p.notNull()
	}
	return func() ([]mvcc.Range, error) { return ranges, nil }
}

// Compare bounds the part to the values that stand in a relation to the probe's.
func (p KeyPart) Compare(op ast.CompareOp, probe expr.Eval) Bounds {
	columnType, all, scratch := p.Table.Columns[p.Column].Type, p.notNull(), make([]byte, 0, 64)
	var buffer [2]mvcc.Range
	return func() ([]mvcc.Range, error) {
		v, err := probe()
		if err != nil || v.IsNull() && op&ast.NullSafe == 0 {
			return nil, err
		}
		order := 0
		if !v.IsNull() {
			v, order = value.Nearest(v, columnType)
		}
		at, sides := p.point(v, scratch), op
		if p.Descending {
			sides = op.Mirror()
		}
		below, above := sides&ast.Less != 0, sides&ast.Greater != 0
		if !op.Holds(order) && p.Prefix == 0 {
			ranges := buffer[:0]
			if below {
				ranges = append(ranges, mvcc.Range{Low: all.Low, High: at.Low})
			}
			if above {
				ranges = append(ranges, mvcc.Range{Low: at.High, High: all.High})
			}
			return ranges, nil
		}
		if below {
			at.Low = all.Low
		}
		if above {
			at.High = all.High
		}
		return append(buffer[:0], at), nil
	}
}

// Like bounds the part to the strings that start as the pattern does.
func (p KeyPart) Like(pattern expr.Eval, escape byte) Bounds {
	collation := p.Table.Columns[p.Column].Type.Collation
	return func() ([]mvcc.Range, error) {
		v, err := pattern()
		if err != nil || v.IsNull() {
			return nil, err
		}
		prefix := value.LikePrefix(v.Str(), escape)
		if p.Prefix > 0 {
			prefix = collation.Prefix(prefix, p.Prefix)
		}
		low := value.AppendKeyPrefix(nil, prefix, collation)
		if p.Descending {
			value.Invert(low)
		}
		high := slices.Clone(low)
		for high[len(high)-1] == 0xFF { // the tag at its start never is
			high = high[:len(high)-1]
		}
		high[len(high)-1]++
		return []mvcc.Range{{Low: string(low), High: string(high)}}, nil
	}
}

// NullsHigh returns bounds that are not sorted: NULL comes where the highest value would.
func (p KeyPart) NullsHigh(bounds Bounds) Bounds {
	first, second := Intersect(bounds, p.IsNull(true)), Intersect(bounds, p.IsNull(false))
	if p.Descending {
		first, second = second, first
	}
	var all []mvcc.Range
	return func() ([]mvcc.Range, error) {
		a, err := first()
		if err != nil {
			return nil, err
		}
		b, err := second()
		all = append(append(all[:0], a...), b...)
		return all, err
	}
}

// AllIf lets everything through if a condition is true, and otherwise nothing.
func AllIf(condition expr.Eval) Bounds {
	all := []mvcc.Range{mvcc.Everything}
	return func() ([]mvcc.Range, error) {
		if v, err := condition(); err != nil || !v.IsTrue() {
			return nil, err
		}
		return all, nil
	}
}

// Union bounds a part to what any of the terms lets through, for any row of src.
func Union(src Source, terms []Bounds) Bounds {
	var all []mvcc.Range
	gather := src(func() error {
		for _, term := range terms {
			ranges, err := term()
			if err != nil {
				return err
			}
			all = append(all, ranges...)
		}
		return nil
	})
	return func() ([]mvcc.Range, error) {
		all = all[:0]
		err := gather()
		slices.SortFunc(all, func(a, b mvcc.Range) int { return strings.Compare(a.Low, b.Low) })
		merged := all[:0]
		for _, r := range all {
			if last := len(merged) - 1; last >= 0 && r.Low <= merged[last].High {
				merged[last].High = max(merged[last].High, r.High)
			} else {
				merged = append(merged, r)
			}
		}
		return merged, err
	}
}

// Intersect bounds a part to what both terms let through.
func Intersect(first, second Bounds) Bounds {
	var both []mvcc.Range
	return func() ([]mvcc.Range, error) {
		a, err := first()
		if err != nil {
			return nil, err
		}
		b, err := second()
		for both = both[:0]; len(a) > 0 && len(b) > 0; {
			if r := (mvcc.Range{Low: max(a[0].Low, b[0].Low), High: min(a[0].High, b[0].High)}); !r.Empty() {
				both = append(both, r)
			}
			if a[0].High < b[0].High {
				a = a[1:]
			} else {
				b = b[1:]
			}
		}
		return both, err
	}
}
