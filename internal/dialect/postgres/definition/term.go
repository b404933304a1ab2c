package definition

import (
	"strings"
	"time"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/value"
)

// A form is how tightly a term holds together. Those from product on need parentheses somewhere.
type form uint8

const (
	atom form = iota
	call
	untyped // a quoted string, whose text is its content
	null
	product
	sum
	operation
	negation
	conjunction
	disjunction
	loose
)

// A term is an expression without any outer parentheses. Its type is zero if that is not known.
type term struct {
	text string
	typ  value.Type
	form form
}

// whole writes a term that stands alone, or in a list.
func (p Printer) whole(e term) string { return p.operand(e, loose) }

// operand writes a term in a place that takes the forms up to loosest as they are.
func (p Printer) operand(e term, loosest form) string {
	switch {
	case e.form == untyped:
		return Literal(e.text)
	case e.form >= product && (!p.Pretty || e.form > loosest):
		return "(" + e.text + ")"
	}
	return e.text
}

func (p Printer) list(terms []term) string {
	texts := make([]string, len(terms))
	for i, e := range terms {
		texts[i] = p.whole(e)
	}
	return strings.Join(texts, ", ")
}

// convert spells out a conversion.
func (p Printer) convert(e term, to value.Type) term {
	switch {
	case e.form == untyped:
		return p.constant(e.text, to)
	case e.form == null:
		return term{"NULL::" + p.Type(to), to, atom}
	case e.typ == to || datum.Base(e.typ) == to:
		return e
	case p.Pretty:
		return term{p.operand(e, call) + "::" + p.Type(to), to, atom}
	}
	return term{"(" + p.whole(e) + ")::" + p.Type(to), to, atom}
}

// constant writes a value bare only if it would be read back with the same type.
func (p Printer) constant(s string, t value.Type) term {
	if t == datum.Bool || t == datum.JSONB || t.Kind == value.KindInt || t.Kind == value.KindDecimal {
		if v, err := datum.ParseText(s, datum.Base(t), time.UTC); err == nil {
			s = string(datum.AppendText(nil, v, datum.Base(t), time.UTC))
		}
	}
	unsigned := s != "" && strings.Trim(s, "0123456789.") == ""
	switch {
	case t == datum.Bool && s == "t":
		return term{"true", t, atom}
	case t == datum.Bool && s == "f":
		return term{"false", t, atom}
	case unsigned && (t == datum.Int4 || t == datum.Numeric && strings.Contains(s, ".")):
		return term{s, t, atom}
	case t == datum.Regclass:
		if parts := datum.SplitNames(s); len(parts) == 2 {
			s = p.Relation(catalog.Name{Database: p.Database.Name, Table: parts[1]}.In(parts[0]))
		}
	}
	return term{Literal(s) + "::" + p.Type(t), t, atom}
}

// apply converts the arguments of a function or an operator as a call does, and returns its type.
// If that cannot be told, they stay as they were written, which means the same.
func (p Printer) apply(name string, args []term) value.Type {
	types := make([]value.Type, len(args))
	for i, arg := range args {
		if types[i] = arg.typ; arg.typ == (value.Type{}) {
			return value.Type{}
		}
	}
	params, result, ok := p.Signature(name, types)
	if !ok {
		return value.Type{}
	}
	for i := range args {
		args[i] = p.convert(args[i], params[i])
	}
	return result
}

func (p Printer) binary(operator string, left, right term) term {
	args := []term{left, right}
	e, leftmost, rightmost := term{typ: p.apply(operator, args), form: operation}, call, call
	switch operator {
	case "+", "-":
		e.form, leftmost, rightmost = sum, sum, product
	case "*", "/", "%":
		e.form, leftmost = product, product
	}
	e.text = p.operand(args[0], leftmost) + " " + operator + " " + p.operand(args[1], rightmost)
	return e
}

func (p Printer) logic(f form, terms ...term) term {
	texts := make([]string, len(terms))
	for i, e := range terms {
		texts[i] = p.operand(e, f)
	}
	if f == conjunction {
		return term{strings.Join(texts, " AND "), datum.Bool, f}
	}
	return term{strings.Join(texts, " OR "), datum.Bool, f}
}

// array gives the elements their common type with the others, which it leaves out.
func (p Printer) array(elements []term, others ...term) term {
	all := append(others, elements...)
	e := term{}
	if t := p.apply("coalesce", all); t != e.typ {
		e.typ, _ = datum.ArrayOf(t) // zero if there is none
	}
	e.text = "ARRAY[" + p.list(all[len(others):]) + "]"
	return e
}

func (p Printer) quantified(operator, quantifier string, left, array term) term {
	args := []term{left, {typ: array.typ}}
	if datum.IsArray(array.typ) {
		args[1].typ = datum.Element(array.typ)
		p.apply(operator, args)
		if t, err := datum.ArrayOf(args[1].typ); err == nil {
			array = p.convert(array, t)
		}
	}
	return term{p.operand(args[0], call) + " " + operator + " " + quantifier + " (" + p.whole(array) + ")", datum.Bool, loose}
}
