package mariadb

import (
	"slices"
	"strings"
	"time"

	"github.com/isola/isola/internal/dialect"
	"github.com/isola/isola/internal/dialect/mariadb/failure"
	"github.com/isola/isola/internal/dialect/mariadb/function"
	"github.com/isola/isola/internal/dialect/mariadb/syntax"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// parseChoice takes one of the names, in any case, or its position.
func parseChoice(name string, v value.Value, names []string) (int, error) {
	i := slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(n, v.Str()) })
	switch {
	case v.Kind().IsInteger() && v.Uint() < uint64(len(names)):
		return int(v.Int()), nil
	case v.Kind().IsNumber() && !v.Kind().IsInteger():
		return 0, failure.VariableType.New(name)
	case i < 0:
		return 0, failure.VariableValue.New(name, v.String())
	}
	return i, nil
}

func choice(name string, names []string, initial int, apply func(*settings, int)) *dialect.Variable {
	return &dialect.Variable{
		Names: []string{name}, Default: value.String(names[initial]), Choices: names,
		Parse: func(name string, v value.Value) (value.Value, error) {
			i, err := parseChoice(name, v, names)
			return value.String(names[i]), err
		},
		Apply: func(s *settings, v value.Value) { apply(s, slices.Index(names, v.Str())) },
	}
}

var switchNames = []string{"OFF", "ON"}

func toggle(name string, initial bool, apply func(*settings, bool)) *dialect.Variable {
	v := &dialect.Variable{Names: []string{name}, Default: value.Bool(initial), Switch: true, Choices: switchNames}
	v.Parse = func(name string, v value.Value) (value.Value, error) {
		i, err := parseChoice(name, v, switchNames)
		return value.Int(int64(i)), err
	}
	if apply != nil {
		v.Apply = func(s *settings, v value.Value) { apply(s, v.IsTrue()) }
	}
	return v
}

// integer makes a variable that brings a value outside its range to the nearer end.
func integer(name string, initial, least, greatest int64, apply func(*settings, int64)) *dialect.Variable {
	v := &dialect.Variable{Names: []string{name}, Default: value.Int(initial)}
	v.Parse = func(name string, v value.Value) (value.Value, error) {
		if !v.Kind().IsInteger() {
			return v, failure.VariableType.New(name)
		}
		return value.Int(int64(max(min(v.Float(), float64(greatest)), float64(least)))), nil
	}
	if apply != nil {
		v.Apply = func(s *settings, v value.Value) { apply(s, v.Int()) }
	}
	return v
}

func timeout(name string, initial, least, greatest int64, field func(*settings) *time.Duration) *dialect.Variable {
	return integer(name, initial, least, greatest, func(s *settings, n int64) { *field(s) = time.Duration(n) * time.Second })
}

func parseSeconds(name string, v value.Value) (value.Value, error) {
	if !v.Kind().IsNumber() {
		return v, failure.VariableType.New(name)
	}
	return value.Float(max(0, min(v.Float(), yearOfSeconds))).Decimal().Rescale(6, value.HalfAway), nil
}

func parseText(_ string, v value.Value) (value.Value, error) { return value.String(v.String()), nil }

func global(v *dialect.Variable) *dialect.Variable {
	v.GlobalOnly = true
	return v
}

func ofSession(name string, compute func(dialect.Host) value.Value) *dialect.Variable {
	return &dialect.Variable{Names: []string{name}, Default: value.Int(0), SessionOnly: true, Compute: compute}
}

func unsupportedValue(name string, v value.Value) error {
	return sqlerr.NotSupported.New(name + " = " + v.String())
}

func fixed(v *dialect.Variable) *dialect.Variable {
	parse := v.Parse
	v.Fixed, v.Parse = true, func(name string, to value.Value) (value.Value, error) {
		parsed, err := parse(name, to)
		if err == nil && !strings.EqualFold(parsed.String(), v.Default.String()) {
			err = unsupportedValue(name, to)
		}
		return v.Default, err
	}
	return v
}

// otherSQLModes are MariaDB's modes that Isola lacks.
var otherSQLModes = strings.Fields(`ALLOW_INVALID_DATES ANSI DB2 EMPTY_STRING_IS_NULL HIGH_NOT_PRECEDENCE IGNORE_BAD_TABLE_OPTIONS
	MAXDB MSSQL MYSQL323 MYSQL40 NO_DIR_IN_CREATE NO_FIELD_OPTIONS NO_KEY_OPTIONS NO_TABLE_OPTIONS NO_UNSIGNED_SUBTRACTION ORACLE
	PAD_CHAR_TO_FULL_LENGTH POSTGRESQL REAL_AS_FLOAT SIMULTANEOUS_ASSIGNMENT TIME_ROUND_FRACTIONAL`)

func parseSQLMode(name string, v value.Value) (value.Value, error) {
	given := strings.FieldsFunc(strings.ReplaceAll(strings.ToUpper(v.String()), "TRADITIONAL", traditional), func(r rune) bool { return r == ',' })
	var kept []string
	for _, mode := range sqlModes {
		if slices.Contains(given, mode.name) {
			kept = append(kept, mode.name)
		}
	}
	for _, mode := range given {
		if slices.Contains(otherSQLModes, mode) {
			return v, unsupportedValue(name, value.String(mode))
		} else if !slices.Contains(kept, mode) {
			return v, failure.VariableValue.New(name, mode)
		}
	}
	return value.String(strings.Join(kept, ",")), nil
}

func timeZone() *dialect.Variable {
	return &dialect.Variable{
		Names: []string{"time_zone"}, Default: value.String("SYSTEM"),
		Parse: func(_ string, v value.Value) (value.Value, error) {
			if _, ok := function.Zone(v.String()); !ok {
				return v, failure.UnknownTimeZone.New(v.String())
			}
			return v, nil
		},
		Apply: func(s *settings, v value.Value) { s.Statement.Zone, _ = function.Zone(v.Str()) },
	}
}

// charset makes a variable for the client's encoding: UTF-8, a subset of it, or bytes.
func charset(name string) *dialect.Variable {
	return &dialect.Variable{
		Names: []string{name}, Default: value.String("utf8mb4"),
		Parse: func(name string, v value.Value) (value.Value, error) {
			switch given := syntax.Charset(v.Str()); {
			case v.IsNull() && name == "character_set_results":
				return v, nil
			case slices.Contains([]string{"utf8mb4", "utf8mb3", "ascii", "binary"}, given):
				return value.String(given), nil
			}
			return v, unsupportedValue(name, v)
		},
	}
}

// collationShift puts the connection's collation in the top byte of Settings.Mode, since plans
// depend on it as they do on sql_mode. Zero is the default.
const collationShift = 56

func collationOfLiterals(s *dialect.Values) value.Collation {
	return value.Collation(s.Mode>>collationShift) ^ syntax.DefaultCollation
}

// connectionVariable makes one of the two variables that name the collation of literals.
func connectionVariable(name string, find func(string) (value.Collation, bool), spell func(value.Collation) string) *dialect.Variable {
	return &dialect.Variable{
		Names: []string{name}, Default: value.String(spell(syntax.DefaultCollation)),
		Parse: func(name string, v value.Value) (value.Value, error) {
			if c, ok := find(v.Str()); ok {
				return value.String(spell(c)), nil
			}
			return v, unsupportedValue(name, v)
		},
		Apply: func(s *settings, v value.Value) {
			c, _ := find(v.Str())
			s.Mode = s.Mode&(1<<collationShift-1) | uint64(c^syntax.DefaultCollation)<<collationShift
		},
		Compute: func(h dialect.Host) value.Value { return value.String(spell(collationOfLiterals(h.Values(false)))) },
	}
}
