package embedded

import (
	"database/sql"
	"database/sql/driver"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/session"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// postgres follows pgx's package stdlib.
var postgres = manner{
	begin: func(_ *session.Session, level string, readOnly bool) (begin, _ string) {
		if begin = "BEGIN"; level != "" {
			begin += " ISOLATION LEVEL " + level
		}
		if readOnly {
			begin += " READ ONLY"
		}
		return begin, ""
	},
	snapshot: sql.LevelRepeatableRead,
	prepare:  func(s *session.Session, text string) (*session.Statement, error) { return s.PrepareTyped(text, nil) },
	argument: postgresArgument,
	value:    postgresValue,
	typeName: func(t value.Type) string { return strings.ToUpper(datum.EntryOf(t).Name) },
	result:   func(_ *session.Session, r session.Result) driver.Result { return driver.RowsAffected(r.Affected) },
	word:     func(r *sqlerr.Report) string { return fmt.Sprintf("ERROR: %s (SQLSTATE %s)", r.Message, r.State) },
}

// postgresArgument reads an argument's text as the type wanted, unless it is of that type already.
func postgresArgument(arg any, t *value.Type, zone *time.Location) (value.Value, error) {
	var text string
	switch arg := arg.(type) {
	case bool:
		text = strconv.FormatBool(arg)
	case float64:
		if t.Kind == value.KindFloat {
			return datum.Fit(value.Float(arg), *t, false)
		}
		text = strconv.FormatFloat(arg, 'f', -1, 64)
	case []byte:
		if text = string(arg); t.IsBinary() {
			return value.String(text), nil
		}
	case time.Time:
		switch {
		case t.Name == value.NameInstant:
			return datum.Moment(arg.UTC())
		case t.Kind == value.KindDateTime:
			return datum.Moment(arg)
		case t.Kind == value.KindDate:
			text = arg.Format(time.DateOnly)
		case t.Kind == value.KindTime:
			text = arg.Format("15:04:05.999999")
		default:
			text = arg.Format("2006-01-02 15:04:05.999999Z07:00")
		}
	case []any:
		return postgresArray(arg, *t, zone)
	default:
		if span, ok := arg.(time.Duration); ok && t.Name == datum.Interval.Name {
			return datum.Span(value.Interval{Micros: span.Microseconds()})
		}
		v, _ := plainArgument(arg) // only a slice fails
		if v.Kind() == value.KindInt && t.Kind == value.KindInt && t.Name == "" && datum.IntFits(v.Int(), t.Size) {
			return v, nil
		}
		text = v.String()
	}
	return datum.ParseText(text, *t, zone)
}

func postgresArray(args []any, t value.Type, zone *time.Location) (_ value.Value, err error) {
	if !datum.IsArray(t) {
		return plainArgument(args)
	}
	element, elements := datum.Element(t), make([]value.Value, len(args))
	for i := 0; i < len(args) && err == nil; i++ {
		if args[i] != nil {
			elements[i], err = postgresArgument(args[i], &element, zone)
		}
	}
	return datum.Array(elements), err
}

func postgresValue(v value.Value, t *value.Type, zone *time.Location) driver.Value {
	switch kind := v.Kind(); {
	case t.Name == value.NameBoolean:
		return v.IsTrue()
	case kind == value.KindUint:
		return v.Int()
	case *t == datum.JSON || *t == datum.JSONB:
		return []byte(v.Str())
	case datum.Infinite(v) != 0 || kind == value.KindString && t.Name != "":
		return string(datum.AppendText(nil, v, *t, zone))
	case t.Name == value.NameInstant:
		return v.Civil().In(time.UTC).In(zone)
	case kind == value.KindDate || kind == value.KindDateTime:
		return v.Civil().In(time.UTC)
	case kind == value.KindTime || t.Fixed:
		return string(datum.AppendText(nil, v, *t, zone))
	}
	return plainValue(v, t)
}
