package function

import (
	"strconv"
	"time"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/dialect/postgres/failure"
	"github.com/isola/isola/internal/dialect/postgres/system"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

// Convert implements expr.Language.
func (l *Library) Convert(e expr.Expr, to value.Type) expr.Expr {
	converted, ok := l.coerce(e, datum.Base(to), assignment)
	if !ok {
		l.mistake(failure.New("42804", "argument must be type %s, not type %s", datum.Name(to), datum.Name(e.Type)))
	}
	if e.Type == to {
		converted.Type = to
	}
	return converted
}

// Comparand implements expr.Language.
func (l *Library) Comparand(e expr.Expr, to value.Type) expr.Expr { return l.Convert(e, to) }

// Condition implements expr.Language.
func (l *Library) Condition(e expr.Expr) expr.Expr { return l.truth(l.state.Construct, e) }

func (l *Library) truth(construct string, e expr.Expr) expr.Expr {
	converted, ok := l.coerce(e, datum.Bool, implicit)
	if !ok {
		l.mistake(failure.New("42804", "argument of %s must be type boolean, not type %s", construct, datum.Name(e.Type)))
	}
	return converted
}

// Cast implements expr.Language.
func (l *Library) Cast(e expr.Expr, to value.Type) expr.Expr {
	if to.Length = max(to.Length, 0); to.Definition != "" {
		var err error
		if to, err = datum.Resolve(to, l.host.Catalog().Database(l.host.Info().Database), l.host.Schemas()); err != nil {
			l.mistake(err)
		}
	}
	if to.Name == datum.Interval.Name && to.Length > 0 && e.Type == datum.Unknown { // its fields say what a bare number counts
		e = expr.Map(l.Convert(e, datum.Text), datum.Interval, func(v value.Value) (value.Value, error) { return l.parse(v.Str(), to) })
	}
	converted, ok := l.coerce(e, datum.Base(to), explicit)
	if !ok {
		l.mistake(failure.New("42846", "cannot cast type %s to %s", datum.Name(e.Type), datum.Name(to)))
	}
	if to == datum.Base(to) {
		return converted
	}
	return expr.Map(converted, to, func(v value.Value) (value.Value, error) { return datum.Fit(v, to, true) })
}

// Assigned implements expr.Language.
func (l *Library) Assigned(e expr.Expr, to *catalog.Column) expr.Expr {
	converted, ok := l.coerce(e, datum.Base(to.Type), assignment)
	if !ok {
		report := failure.New("42804", `column "%s" is of type %s but expression is of type %s`, to.Name, datum.Name(to.Type), datum.Name(e.Type))
		report.Hint = "You will need to rewrite or cast the expression."
		l.mistake(report)
	}
	return converted
}

// Storer implements expr.Language.
func (l *Library) Storer(_ *catalog.Table, c *catalog.Column) expr.Store {
	t := c.Type
	return func(v value.Value) (_ value.Value, err error) {
		if v.Kind() != t.Kind {
			if v, err = l.adopt(v, t); err != nil {
				return v, err
			}
		}
		return datum.Fit(v, t, false)
	}
}

// adopt converts a value that came without a type.
func (l *Library) adopt(v value.Value, to value.Type) (value.Value, error) {
	from, to := l.TypeOf(v), datum.Base(to)
	if contextOf(from, to) == never {
		return value.Null, failure.New("42846", "cannot cast type %s to %s", datum.Name(from), datum.Name(to))
	}
	if convert := l.conversion(from, to); convert != nil {
		return convert(v)
	}
	return v, nil
}

// coerce gives an expression a base type, if the context allows. If not, the result is NULL.
func (l *Library) coerce(e expr.Expr, to value.Type, allowed context) (_ expr.Expr, ok bool) {
	from := datum.Base(e.Type)
	if e.Infer != nil && from == datum.Unknown {
		e.Infer(to)
		return expr.Map(e, to, func(v value.Value) (value.Value, error) {
			if v.Kind() == to.Kind && !system.IsAlias(to) {
				return v, nil
			}
			return l.adopt(v, to)
		}), true
	}
	if ok = contextOf(from, to) <= allowed; !ok || e.Literal != nil && e.Literal.IsNull() {
		return expr.Constant(value.Null, to), ok
	}
	convert := l.conversion(from, to)
	if convert == nil {
		e.Type = to
		return e, true
	}
	converted := expr.Map(e, to, convert)
	converted.NotNull, converted.Volatile = e.NotNull, e.Volatile
	if e.Early != nil && from == datum.Unknown {
		converted.Eval = e.Early(converted.Eval)
	}
	if e.Literal == nil {
		return converted, true
	}
	// What depends on the time, the zone or the catalog cannot be kept with the plan.
	stable := to.Kind == value.KindDateTime || to == datum.Date || system.IsAlias(to) || from == datum.Timestamptz ||
		to == datum.Timetz || datum.IsArray(to) && datum.Element(to) == datum.Timestamptz
	if !system.IsAlias(to) {
		v, err := converted.Eval()
		if err == nil && !stable {
			return expr.Constant(v, to), true
		} else if err != nil && from == datum.Unknown {
			l.mistake(err)
		}
	}
	converted.Eval = expr.Once(l.state, converted.Eval)
	return converted, true
}

// conversion returns what turns values of one base type into another's, or nil if they are alike.
func (l *Library) conversion(from, to value.Type) func(value.Value) (value.Value, error) {
	fromText := isText(from) || from == datum.Unknown
	switch {
	case from == to, fromText && isText(to) && !to.Fixed:
		return nil
	case system.IsAlias(to):
		return l.toAlias(to)
	case system.IsAlias(from) && to.Kind == value.KindInt:
		return l.fromAlias(from)
	case datum.IsArray(from) && datum.IsArray(to):
		if convert := l.conversion(datum.Element(from), datum.Element(to)); convert != nil {
			return func(v value.Value) (value.Value, error) { return datum.MapArray(v, from, convert) }
		}
		return nil
	case from == datum.JSONB && to.Kind.IsNumber():
		return func(v value.Value) (value.Value, error) { return l.fromJSON(v, to) }
	case from == datum.Inet && isText(to):
		return nil
	case from == datum.Inet && to == datum.Cidr:
		return func(v value.Value) (value.Value, error) { return datum.Address(datum.Prefix(v).Masked()), nil }
	case fromText:
		return func(v value.Value) (value.Value, error) { return l.parse(v.String(), to) }
	case from == datum.Bool && isText(to):
		return func(v value.Value) (value.Value, error) { return value.String(strconv.FormatBool(v.IsTrue())), nil }
	case to.Kind == value.KindString, from == datum.Timetz:
		return func(v value.Value) (value.Value, error) { return l.parse(l.show(v, from), to) }
	case to == datum.Bool:
		return func(v value.Value) (value.Value, error) { return value.Bool(v.IsTrue()), nil }
	case to.Kind.IsTemporal():
		return func(v value.Value) (value.Value, error) { return l.retime(v, from, to) }
	case from == datum.Numeric && to.Kind == value.KindFloat:
		return func(v value.Value) (value.Value, error) { return l.parse(v.String(), to) }
	case from.Kind == value.KindInt && to.Kind == value.KindInt && from.Size <= to.Size:
		return nil
	}
	return func(v value.Value) (value.Value, error) { return datum.Fit(v, to, true) }
}

func (l *Library) show(v value.Value, t value.Type) string {
	return string(datum.AppendText(nil, v, t, l.state.Zone))
}

var daysFromToday = map[string]int{"yesterday": -1, "today": 0, "tomorrow": 1}

func (l *Library) parse(s string, to value.Type) (value.Value, error) {
	if to.Kind == value.KindDateTime || to == datum.Date {
		if days, ok := daysFromToday[s]; ok {
			s = l.host.TransactionStart().In(l.state.Zone).AddDate(0, 0, days).Format(time.DateOnly)
		} else if s == "now" {
			return l.fromInstant(l.host.TransactionStart(), to)
		}
	}
	return datum.ParseText(s, to, l.state.Zone)
}
