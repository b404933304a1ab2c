package datum

import (
	"strings"
	"time"

	"github.com/isola/isola/internal/dialect/postgres/failure"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// ErrDimensions refuses an array of arrays. All arrays have one dimension, which starts at 1.
var ErrDimensions = sqlerr.NotSupported.New("an array of several dimensions")

// elementTypes is keyed by the names of the array types.
var elementTypes = map[string]value.Type{Int2Vector.Name: Int2, OidVector.Name: Oid}

func withArrays(all []Entry) []Entry {
	for _, e := range all {
		if e.ArrayOID != 0 {
			array := arrayType(e)
			all, elementTypes[array.Name] = append(all, Entry{array, e.ArrayOID, 0, "_" + e.Name, e.Shown + "[]"}), e.Type
		}
	}
	return all
}

func arrayType(e Entry) value.Type {
	order := value.TextList
	switch t := e.Type; {
	case t.Kind.IsNumber():
		order = value.NumberList
	case t == Interval:
		order = value.IntervalList
	case t.Collation == value.Document:
		order = value.DocumentList
	case t.Collation == value.Address:
		order = value.AddressList
	case t.Collation == value.ZonedClock:
		order = value.ZonedClockList
	}
	return structured(e.Name+"[]", order)
}

// IsArray reports whether t is an array or a vector.
func IsArray(t value.Type) bool { return t.Collation.IsList() }

// IsVector reports whether t is one of the catalog's arrays that start at 0.
func IsVector(t value.Type) bool { return t == Int2Vector || t == OidVector }

// ArrayOf returns the type of an array. It keeps its elements' modifiers, and has a Size if there are any.
func ArrayOf(element value.Type) (value.Type, error) {
	if IsArray(element) {
		return value.Type{}, ErrDimensions
	} else if Base(element) == Unknown {
		return TextArray, nil
	} else if element.Definition != "" {
		element.Name, element.Collation = element.Name+"[]", value.TextList
		return element, nil
	}
	e := EntryOf(element)
	if e.ArrayOID == 0 {
		return value.Type{}, failure.New("42704", "could not find array type for data type %s", e.Shown)
	}
	array := arrayType(e)
	if Modifier(element) >= 0 {
		array.Size, array.Length, array.Scale = 1, element.Length, element.Scale
	}
	return array, nil
}

// Element is the inverse of ArrayOf.
func Element(array value.Type) value.Type {
	if array.Definition != "" {
		array.Name, array.Collation = strings.TrimSuffix(array.Name, "[]"), value.Exact
		return array
	}
	t := elementTypes[array.Name]
	if array.Size != 0 {
		if t == Varchar {
			t.Name = ""
		}
		t.Length, t.Scale = array.Length, array.Scale
	}
	return t
}

// Array returns the array of some values of one type. It holds each as a text that needs no type to
// write: a boolean as a number, an instant in UTC with no zone, and any string as it is held.
func Array(elements []value.Value) value.Value {
	return value.String(string(appendList(nil, elements, func(b []byte, v value.Value) []byte {
		if v.Kind() == value.KindTime {
			return appendInterval(b, v.Interval())
		}
		return AppendText(b, v, Text, nil)
	})))
}

func appendList(buf []byte, elements []value.Value, appendText func([]byte, value.Value) []byte) []byte {
	var text []byte
	buf = append(buf, '{')
	for i, v := range elements {
		if i > 0 {
			buf = append(buf, ',')
		}
		if v.IsNull() {
			buf = append(buf, "NULL"...)
		} else {
			text = appendText(text[:0], v)
			buf = value.AppendListItem(buf, string(text))
		}
	}
	return append(buf, '}')
}

// Elements is the inverse of Array.
func Elements(array value.Value, t value.Type) (elements []value.Value) {
	element := Base(Element(t))
	for v := range value.ListItems(array.Str()) {
		if !v.IsNull() && element.Kind != value.KindString {
			v, _ = ParseText(v.Str(), element, time.UTC) // Array wrote it
		}
		elements = append(elements, v)
	}
	return elements
}

// MapArray returns the array of what f makes of each element that is not NULL.
func MapArray(array value.Value, t value.Type, f func(value.Value) (value.Value, error)) (_ value.Value, err error) {
	elements := Elements(array, t)
	for i := 0; i < len(elements) && err == nil; i++ {
		if !elements[i].IsNull() {
			elements[i], err = f(elements[i])
		}
	}
	return Array(elements), err
}

func fitArray(array value.Value, t value.Type, explicit bool) (value.Value, error) {
	if t.Size == 0 {
		return array, nil
	}
	element := Element(t)
	return MapArray(array, t, func(v value.Value) (value.Value, error) { return Fit(v, element, explicit) })
}

func appendArray(buf []byte, array value.Value, t value.Type, zone *time.Location) []byte {
	if t == TextArray || t == Int4Array || t == Int8Array {
		return append(buf, array.Str()...)
	} else if IsVector(t) {
		return append(buf, strings.ReplaceAll(strings.Trim(array.Str(), "{}"), ",", " ")...)
	}
	element := Element(t)
	return appendList(buf, Elements(array, t), func(b []byte, v value.Value) []byte { return AppendText(b, v, element, zone) })
}

// parseArray returns the elements in an array's text.
func parseArray(s string, array value.Type, zone *time.Location) (elements []value.Value, _ error) {
	rest, t := strings.Trim(s, spaces), Element(array)
	if IsVector(array) {
		rest = "{" + strings.Join(strings.Fields(s), ",") + "}"
	} else if strings.HasPrefix(rest, "[") && strings.Contains(rest, "]={") {
		return nil, sqlerr.NotSupported.New("an array with explicit bounds")
	}
	rest, ok := strings.CutPrefix(rest, "{")
	if ok && strings.TrimLeft(rest, spaces) == "}" {
		return nil, nil
	}
	for ok {
		if rest = strings.TrimLeft(rest, spaces); strings.HasPrefix(rest, "{") {
			return nil, ErrDimensions
		}
		text, end := cutElement(rest)
		if end == 0 || end == len(rest) {
			break
		}
		element, err := ParseText(text, t, zone)
		if strings.EqualFold(strings.TrimRight(rest[:end], spaces), "null") {
			element, err = value.Null, nil
		}
		if elements = append(elements, element); err != nil || rest[end:] == "}" {
			return elements, err
		}
		rest, ok = strings.CutPrefix(rest[end:], ",")
	}
	return nil, failure.New("22P02", `malformed array literal: "%s"`, s)
}

// cutElement reads up to the first comma or brace that is neither quoted nor escaped.
func cutElement(s string) (text string, end int) {
	var b []byte
	kept, quoted := 0, false
	for ; end < len(s) && (quoted || s[end] != ',' && s[end] != '}'); end++ {
		switch c := s[end]; {
		case c == '"':
			quoted = !quoted
		case c == '\\' && end+1 < len(s):
			end++
			b, kept = append(b, s[end]), len(b)+1
		default:
			if b = append(b, c); quoted || strings.IndexByte(spaces, c) < 0 {
				kept = len(b)
			}
		}
	}
	return string(b[:kept]), end
}
