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

// fixedFloat is the type of a float that is shown with so many fraction digits.
func fixedFloat(scale int) value.Type {
	const wholeDigits, maxScale = 17, 30
	if scale > maxScale {
		return value.TypeFloat
	}
	return value.Type{Kind: value.KindFloat, Size: 8, Width: wholeDigits + scale, Scale: scale}
}

func isFixedFloat(t value.Type) bool { return t.Kind == value.KindFloat && t.Width > 0 }

// hasFixedScale reports whether all the numbers of a type are shown with the same fraction digits.
func hasFixedScale(t value.Type) bool {
	return isFixedFloat(t) || t.Kind.IsInteger() || t.Kind == value.KindDecimal && t.Scale != value.AnyScale
}

// text is the type of a literal, or of a number that has become a string.
func (l *Library) text() value.Type {
	t := Text
	t.Collation = l.Collation()
	return t
}

// TypeOf implements expr.Language.
func (l *Library) TypeOf(v value.Value) value.Type {
	switch v.Kind() {
	case value.KindString:
		return l.text()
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

// stringType returns the type in which strings meet, whose collation is the highest-ranking.
func stringType(exprs ...expr.Expr) value.Type {
	t, rank, found := Text, rankOf(exprs), false
	for _, e := range exprs {
		if e.Type.Kind != value.KindString {
			continue
		}
		if t.Length, t.Large = max(t.Length, e.Type.Length), t.Large || e.Type.Large; e.Rank == rank && e.Type.Collation != value.ByUUID {
			if !found {
				t.Collation, found = e.Type.Collation, true
			}
			t.Collation, _ = stronger(t.Collation, e.Type.Collation)
		}
	}
	return t
}

// uuidAmong returns the UUID type, if one of the expressions has it.
func uuidAmong(exprs []expr.Expr) (value.Type, bool) {
	for _, e := range exprs {
		if e.Type.Collation == value.ByUUID {
			return e.Type, true
		}
	}
	return value.Type{}, false
}

// shared returns the type of expressions that all have the same one, NULL aside.
func shared(exprs []expr.Expr) (t value.Type) {
	for _, e := range exprs {
		if t.Kind == value.KindNull {
			t = e.Type
		} else if e.Type.Kind != value.KindNull && e.Type.Name != t.Name {
			return value.Type{}
		}
		t.Width = max(t.Width, e.Type.Width)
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
		if t, ok := uuidAmong(operands); ok {
			return t
		}
		t := stringType(operands...)
		l.checkMix(operands, t.Collation)
		return t
	case s.only(integers):
		return value.TypeInt
	case s.has(value.KindFloat):
		return value.TypeFloat
	}
	return decimalType(value.AnyScale)
}

// Common implements expr.Language.
func (l *Library) Common(results ...expr.Expr) value.Type {
	if t, ok := uuidAmong(results); ok {
		return t
	} else if t := shared(results); t.Name == value.NameBit || t.Name == value.NameYear || t.Name == value.NameJSONText {
		return t
	}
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
	switch {
	case (e.Bits || e.Type.Members != "") && to.Type.Kind.IsNumber():
		return l.Convert(e, value.TypeUint)
	case e.Type.Styled() && to.Type.Kind == value.KindString && to.Type.Members == "":
		return l.Convert(e, Text)
	}
	return recoded(e, to.Type)
}
