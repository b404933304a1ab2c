package function

import (
	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

// textLength is the length reported for a computed string whose own is not known.
const textLength = 255

// Text is the type of a string that the server makes up.
var Text = value.Type{Kind: value.KindString, Length: textLength, Collation: value.PaddedFold}

var bytesType = value.Type{Kind: value.KindString, Length: textLength}

func decimalType(scale int) value.Type {
	return value.Type{Kind: value.KindDecimal, Length: value.MaxDigits, Scale: min(scale, value.MaxScale)}
}

// TypeOf implements expr.Language.
func (l *Library) TypeOf(v value.Value) value.Type {
	switch v.Kind() {
	case value.KindString:
		return Text
	case value.KindDecimal:
		return decimalType(v.Scale())
	case value.KindInt, value.KindUint, value.KindFloat:
		return value.Type{Kind: v.Kind(), Size: 8}
	}
	return value.Type{Kind: v.Kind(), Scale: v.Scale()}
}

// A survey is which kinds some expressions have, NULL aside.
type survey struct {
	kinds uint16
	scale int
}

func kindsOf(kinds ...value.Kind) (set uint16) {
	for _, k := range kinds {
		set |= 1 << k
	}
	return set
}

var (
	integers  = kindsOf(value.KindInt, value.KindUint)
	numbers   = integers | kindsOf(value.KindDecimal, value.KindFloat)
	temporals = kindsOf(value.KindDate, value.KindDateTime, value.KindTime)
)

func surveyOf(exprs []expr.Expr) (s survey) {
	for _, e := range exprs {
		if e.Type.Kind != value.KindNull {
			s.kinds |= 1 << e.Type.Kind
		}
		if e.Type.Scale == value.AnyScale || s.scale == value.AnyScale {
			s.scale = value.AnyScale
		} else {
			s.scale = max(s.scale, e.Type.Scale)
		}
	}
	return s
}

func (s survey) has(k value.Kind) bool  { return s.kinds&(1<<k) != 0 }
func (s survey) only(kinds uint16) bool { return s.kinds&^kinds == 0 }

func rankOf(exprs []expr.Expr) (rank expr.Rank) {
	for _, e := range exprs {
		if e.Type.Kind == value.KindString {
			rank = max(rank, e.Rank)
		}
	}
	return rank
}

// stringType returns the type in which strings meet: the highest-ranking collation, and of equal
// ranks the one that tells more strings apart.
func stringType(exprs ...expr.Expr) value.Type {
	t, rank := Text, rankOf(exprs)
	for _, e := range exprs {
		if e.Type.Kind == value.KindString {
			if t.Length, t.Large = max(t.Length, e.Type.Length), t.Large || e.Type.Large; e.Rank == rank {
				t.Collation = min(t.Collation, e.Type.Collation)
			}
		}
	}
	return t
}

// Compared implements expr.Language.
func (l *Library) Compared(operands ...expr.Expr) value.Type {
	switch s := surveyOf(operands); {
	case s.has(value.KindDate) || s.has(value.KindDateTime):
		return value.Type{Kind: value.KindDateTime, Scale: value.MaxTimeScale}
	case s.has(value.KindTime):
		return value.Type{Kind: value.KindTime, Scale: value.MaxTimeScale}
	case s.only(kindsOf(value.KindString)):
		return stringType(operands...)
	case s.only(integers):
		return value.TypeInt
	case s.has(value.KindFloat):
		return value.TypeFloat
	}
	return decimalType(value.AnyScale)
}

// Common implements expr.Language.
func (l *Library) Common(results ...expr.Expr) value.Type {
	switch s := surveyOf(results); {
	case s.kinds == 0:
		return value.Type{}
	case s.only(kindsOf(value.KindInt)):
		return value.TypeInt
	case s.only(kindsOf(value.KindUint)):
		return value.TypeUint
	case s.only(numbers) && s.has(value.KindFloat):
		return value.TypeFloat
	case s.only(numbers):
		return decimalType(s.scale)
	case s.only(kindsOf(value.KindDate)):
		return value.TypeDate
	case s.only(kindsOf(value.KindTime)):
		return value.Type{Kind: value.KindTime, Scale: s.scale}
	case s.only(temporals):
		return value.Type{Kind: value.KindDateTime, Scale: s.scale}
	}
	return stringType(results...)
}

// Traits implements expr.Language.
func (*Library) Traits() expr.Traits { return expr.Traits{} }

// Assigned implements expr.Language.
func (l *Library) Assigned(e expr.Expr, to *catalog.Column) expr.Expr {
	if e.Bits && to.Type.Kind.IsNumber() {
		return l.Convert(e, value.TypeUint)
	}
	return e
}
