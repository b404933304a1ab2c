package datum

import (
	"cmp"
	"errors"
	"strings"

	"github.com/isola/isola/internal/dialect/postgres/failure"
	"github.com/isola/isola/internal/jsondoc"
	"github.com/isola/isola/internal/value"
)

var errDeepJSON error = failure.New("54001", "JSON is nested more than %d levels deep", jsondoc.MaxDepth)

// Document parses the text of a json or a jsonb.
func Document(s string) (*jsondoc.Node, error) {
	n, err := jsondoc.Parse(s)
	if bad, ok := errors.AsType[*jsondoc.SyntaxError](err); ok {
		report := failure.New("22P02", "invalid input syntax for type json")
		if report.Detail = "The input string ended unexpectedly."; bad.Offset < len(s) {
			report.Detail = `The text is invalid at "` + strings.ToValidUTF8(value.Exact.Prefix(s[bad.Offset:], 20), "") + `".`
		}
		return nil, report
	} else if err != nil {
		return nil, errDeepJSON
	}
	return n, nil
}

func parseJSON(s string, t value.Type) (value.Value, error) {
	if err := CheckEncoding(s); err != nil {
		return value.Null, err
	}
	n, err := Document(s)
	if err != nil || t == JSON {
		return value.String(s), err
	}
	return Jsonb(n)
}

// Jsonb returns a document in its one form: keys sorted and unique, and numbers as numerics.
func Jsonb(n *jsondoc.Node) (_ value.Value, err error) {
	if n.Depth() > jsondoc.MaxDepth {
		return value.Null, errDeepJSON
	}
	hasZero := func(s string) bool { return strings.IndexByte(s, 0) >= 0 }
	n = n.Rewrite(func(n *jsondoc.Node) *jsondoc.Node {
		if hasZero(n.Text) || hasZero(strings.Join(n.Keys, "")) {
			err = failure.New("22P05", "unsupported Unicode escape sequence")
		} else if n.Kind == jsondoc.Number && (strings.ContainsAny(n.Text, "eE") || strings.HasPrefix(n.Text, "-0")) {
			v, bad := parseNumeric(n.Text)
			n, err = jsondoc.NewNumber(v.String()), cmp.Or(err, bad)
		}
		return n.Sorted()
	})
	return value.String(jsondoc.Spaced.Format(n)), err
}
