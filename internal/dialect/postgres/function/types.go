package function

import (
	"slices"

	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/dialect/postgres/failure"
	"github.com/isola/isola/internal/dialect/postgres/system"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

// TypeOf implements expr.Language.
func (*Library) TypeOf(v value.Value) value.Type {
	switch v.Kind() {
	case value.KindNull, value.KindString:
		return datum.Unknown
	case value.KindInt:
		if datum.IntFits(v.Int(), 4) {
			return datum.Int4
		}
		return datum.Int8
	case value.KindFloat:
		return datum.Float8
	}
	return datum.Base(value.Type{Kind: v.Kind()})
}

// A context is the least explicit place in which one type may become another.
type context uint8

const (
	implicit context = iota
	assignment
	explicit
	never
)

// Within each family, a type becomes a later one implicitly and an earlier one by assignment.
var (
	numbers = []value.Type{datum.Int2, datum.Int4, datum.Int8, datum.Numeric, datum.Float4, datum.Float8}
	moments = []value.Type{datum.Date, datum.Timestamp, datum.Timestamptz}
	spans   = []value.Type{datum.Time, datum.Interval}
	subnets = []value.Type{datum.Cidr, datum.Inet}
	clocks  = []value.Type{datum.Time, datum.Timetz}
	texts   = []value.Type{datum.Char, datum.Varchar, datum.Bpchar, datum.Identifier, datum.Text}

	families = append([][]value.Type{numbers, texts, moments, spans, subnets, clocks}, objects()...)
)

// objects returns a family for each type that stands for an OID.
func objects() (families [][]value.Type) {
	for _, alias := range system.Aliases {
		families = append(families, []value.Type{datum.Int2, datum.Int4, datum.Int8, alias, datum.Oid})
	}
	return families
}

// ranks returns the places of two base types in a family that has both.
func ranks(a, b value.Type) (i, j int, related bool) {
	if datum.IsArray(a) && datum.IsArray(b) {
		if i, j, related = ranks(datum.Element(a), datum.Element(b)); i == j && datum.IsVector(a) {
			j++
		}
		return i, j, related
	}
	for _, family := range families {
		if i, j = slices.Index(family, a), slices.Index(family, b); i >= 0 && j >= 0 {
			return i, j, true
		}
	}
	return 0, 0, false
}

func isText(t value.Type) bool { return slices.Contains(texts, t) }

func isJSON(t value.Type) bool { return t == datum.JSON || t == datum.JSONB }

func contextOf(from, to value.Type) context {
	if datum.IsArray(from) && datum.IsArray(to) {
		return contextOf(datum.Element(from), datum.Element(to))
	}
	i, j, related := ranks(from, to)
	switch {
	case from == to, from == datum.Unknown, related && i < j, isText(from) && isText(to),
		to == datum.Regclass && isText(from), system.IsAlias(to) && from == datum.Oid:
		return implicit
	case related, isText(to), to == datum.Time && from.Kind == value.KindDateTime, to == datum.Timetz && from == datum.Timestamptz, isJSON(from) && isJSON(to):
		return assignment
	case isText(from), from == datum.Bool && to == datum.Int4, from == datum.Int4 && to == datum.Bool,
		from == datum.JSONB && (to == datum.Bool || slices.Contains(numbers, to)):
		return explicit
	}
	return never
}

// meet returns the type that all the expressions can take, or the two that cannot be reconciled.
func meet(exprs []expr.Expr) (t, other value.Type, ok bool) {
	t = datum.Unknown
	for _, e := range exprs {
		other = datum.Base(e.Type)
		switch i, j, related := ranks(t, other); {
		case t == datum.Unknown, related && i < j:
			t = other
		case !related && other != t && other != datum.Unknown:
			return t, other, false
		}
	}
	if t == datum.Unknown {
		t = datum.Text
	}
	return t, t, true
}

func (l *Library) mistake(err error) {
	if l.state.Mistake == nil {
		l.state.Mistake = err
	}
}

// Compared implements expr.Language.
func (l *Library) Compared(operands ...expr.Expr) value.Type {
	return l.compared(l.state.Construct, operands...)
}

func (l *Library) compared(symbol string, operands ...expr.Expr) value.Type {
	t, other, ok := meet(operands)
	switch {
	case !ok || t == datum.JSON:
		l.mistake(undefined(symbol, []expr.Expr{{Type: t}, {Type: other}}))
	case t == datum.Varchar:
		return datum.Text
	case t == datum.Float4 && slices.ContainsFunc(operands, func(e expr.Expr) bool { return e.Type.Kind == value.KindInt || e.Type.Kind == value.KindDecimal }):
		return datum.Float8
	}
	return t
}

// Common implements expr.Language.
func (l *Library) Common(results ...expr.Expr) value.Type {
	return l.common(l.state.Construct, results)
}

func (l *Library) common(construct string, results []expr.Expr) value.Type {
	t, other, ok := meet(results)
	if last := len(results) - 1; !ok && construct == "CASE" { // ELSE is named first
		t, other, _ = meet(append([]expr.Expr{results[last]}, results...))
	}
	if !ok {
		l.mistake(failure.New("42804", "%s types %s and %s cannot be matched", construct, datum.Name(t), datum.Name(other)))
	}
	if len(results) > 0 && datum.Base(results[0].Type) == t && !slices.ContainsFunc(results, func(e expr.Expr) bool { return e.Type != results[0].Type }) {
		return results[0].Type // with its modifiers
	}
	return t
}
