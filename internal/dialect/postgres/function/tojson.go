package function

import (
	"strings"

	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/dialect/postgres/failure"
	"github.com/isola/isola/internal/jsondoc"
	"github.com/isola/isola/internal/value"
)

// fromJSON casts a jsonb to a number or a boolean.
func (l *Library) fromJSON(v value.Value, to value.Type) (value.Value, error) {
	switch n, err := datum.Document(v.Str()); {
	case err != nil || n.Kind == jsondoc.Null:
		return value.Null, err
	case n.Kind == jsondoc.Bool && to == datum.Bool:
		return l.parse(n.Text, to)
	case n.Kind == jsondoc.Number && to != datum.Bool:
		if v, err = l.parse(n.Text, datum.Numeric); err != nil {
			return v, err
		}
		return datum.Fit(v, to, true)
	default:
		return value.Null, failure.New("22023", "cannot cast jsonb %s to type %s", n.Kind, datum.Name(to))
	}
}

// toJSON returns a value as a document. One that is JSON already keeps its text.
func (l *Library) toJSON(v value.Value, t value.Type) *jsondoc.Node {
	switch {
	case v.IsNull():
		return jsondoc.NewNull()
	case t == datum.Bool:
		return jsondoc.NewBool(v.IsTrue())
	case t == datum.Record:
		return verbatim(strings.SplitN(v.Str(), "\x00", 3)[1])
	case isJSON(t):
		return verbatim(v.Str())
	case datum.IsArray(t):
		list := jsondoc.NewArray()
		for _, element := range datum.Elements(v, t) {
			list.Items = append(list.Items, l.toJSON(element, datum.Element(t)))
		}
		return list
	}
	s := l.show(v, t)
	if t.Kind.IsNumber() && t.Name == "" && !strings.ContainsAny(s, "NI") {
		return jsondoc.NewNumber(s)
	} else if t.Kind == value.KindDateTime {
		if s = strings.Replace(s, " ", "T", 1); strings.IndexAny(s[len(s)-3:], "+-") == 0 {
			s += ":00"
		}
	}
	return jsondoc.NewString(s)
}

// verbatim returns a node that is only for writing, as the given text.
func verbatim(s string) *jsondoc.Node { return jsondoc.NewNumber(s) }

// written returns a document that may have verbatim parts, as a json or a jsonb.
func written(n *jsondoc.Node, style jsondoc.Style, t value.Type) (value.Value, error) {
	s := style.Format(n)
	if err := checkSize(len(s)); err != nil || t == datum.JSON {
		return value.String(s), err
	}
	return datum.ParseText(s, t, nil)
}

// builtStyle is how json_build_object writes.
var builtStyle = jsondoc.Style{Comma: ", ", Colon: " : "}

func convertToJSON(c call) (value.Value, error) {
	return written(c.toJSON(c.args[0], c.types[0]), jsondoc.Compact, c.result)
}

func buildArray(c call) (value.Value, error) {
	list := jsondoc.NewArray()
	for i, v := range c.args {
		list.Items = append(list.Items, c.toJSON(v, c.types[i]))
	}
	return written(list, builtStyle, c.result)
}

// object makes one of arguments that are keys and values in turn.
func (c call) object() (*jsondoc.Node, error) {
	if len(c.args)%2 != 0 {
		return nil, failure.New("22023", "argument list must have even number of elements")
	}
	n := jsondoc.NewObject(nil, nil)
	for i := 0; i < len(c.args); i += 2 {
		if c.args[i].IsNull() && c.result == datum.JSONB {
			return nil, failure.New("22023", "argument %d: key must not be null", i+1)
		} else if c.args[i].IsNull() {
			return nil, failure.New("22004", "null value not allowed for object key")
		} else if t := c.types[i]; isJSON(t) || datum.IsArray(t) || t == datum.Record {
			return nil, failure.New("22023", "key value must be scalar, not array, composite, or json")
		}
		n.Keys, n.Items = append(n.Keys, c.toJSON(c.args[i], c.types[i]).Text), append(n.Items, c.toJSON(c.args[i+1], c.types[i+1]))
	}
	return n, nil
}

func buildObject(c call) (value.Value, error) {
	n, err := c.object()
	if err != nil {
		return value.Null, err
	}
	return written(n, builtStyle, c.result)
}

// buildRecord takes the names and the values of its fields in turn.
func buildRecord(c call) (value.Value, error) {
	n, err := c.object()
	if err != nil {
		return value.Null, err
	}
	fields := make([]string, len(c.args)/2)
	var key []byte
	for i := range fields {
		v, t := c.args[2*i+1], c.types[2*i+1]
		if v.IsNull() {
			key = append(key, 0xFE) // after any value
			continue
		}
		key = value.AppendKey(key, v, t.Collation)
		if fields[i] = c.show(v, t); fields[i] == "" || strings.ContainsAny(fields[i], "(),\"\\ \t\n\r") {
			fields[i] = `"` + strings.ReplaceAll(strings.ReplaceAll(fields[i], `"`, `""`), `\`, `\\`) + `"`
		}
	}
	return value.String("(" + strings.Join(fields, ",") + ")\x00" + jsondoc.Compact.Format(n) + "\x00" + string(key)), nil
}
