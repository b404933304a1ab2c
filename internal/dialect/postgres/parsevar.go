package postgres

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/isola/isola/internal/dialect"
	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/dialect/postgres/failure"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

func variable(name, initial string, parse func(name, s string) (string, error)) *dialect.Variable {
	v := fact(name, initial)
	v.Fixed, v.Parse = false, func(name string, v value.Value) (value.Value, error) {
		if v.IsNull() {
			v = value.String(initial)
		}
		s, err := parse(name, v.String())
		return value.String(s), err
	}
	return v
}

// fact makes a variable that nothing can set.
func fact(name, is string) *dialect.Variable {
	return &dialect.Variable{Names: []string{name}, Default: value.String(is), Fixed: true}
}

func computed(name string, compute func(dialect.Host) string) *dialect.Variable {
	v := fact(name, "")
	v.Compute = func(h dialect.Host) value.Value { return value.String(compute(h)) }
	return v
}

func reported(v *dialect.Variable) *dialect.Variable {
	v.Reported = true
	return v
}

func invalid(name, s string) *sqlerr.Report {
	return failure.New("22023", `invalid value for parameter "%s": "%s"`, name, s)
}

func text(name, initial string) *dialect.Variable {
	return variable(name, initial, func(_, s string) (string, error) { return s, nil })
}

// only makes a variable of which Isola implements one value, given with its other spellings.
func only(name string, spellings ...string) *dialect.Variable {
	v := variable(name, spellings[0], func(name, s string) (string, error) {
		if !slices.ContainsFunc(spellings, func(known string) bool { return strings.EqualFold(known, s) }) {
			return s, sqlerr.NotSupported.New(name + " = " + s)
		}
		return spellings[0], nil
	})
	v.Fixed = true
	return v
}

func choice(name, initial string, choices ...string) *dialect.Variable {
	v := variable(name, initial, func(name, s string) (string, error) {
		if !slices.Contains(choices, strings.ToLower(s)) {
			report := invalid(name, s)
			report.Hint = "Available values: " + strings.Join(choices, ", ") + "."
			return s, report
		}
		return strings.ToLower(s), nil
	})
	v.Choices = choices
	return v
}

func onOff(on bool) string {
	if on {
		return "on"
	}
	return "off"
}

func toggle(name string, initial bool) *dialect.Variable {
	return variable(name, onOff(initial), func(name, s string) (string, error) {
		on, ok := datum.ParseBool(s)
		if !ok {
			return s, failure.New("22023", `parameter "%s" requires a Boolean value`, name)
		}
		return onOff(on), nil
	})
}

// timeUnits has each unit's milliseconds, from the longest.
var timeUnits = []struct {
	name   string
	length float64
}{{"d", 86400e3}, {"h", 3600e3}, {"min", 60e3}, {"s", 1e3}, {"ms", 1}, {"us", 1e-3}, {"", 1}}

func parseMilliseconds(s string) (n float64, ok bool) {
	for _, unit := range timeUnits {
		if number, found := strings.CutSuffix(strings.TrimSpace(s), unit.name); found {
			if n, err := strconv.ParseFloat(strings.TrimSpace(number), 64); err == nil {
				n = math.RoundToEven(n * unit.length)
				return n, math.Abs(n) <= math.MaxInt32
			}
		}
	}
	return 0, false
}

// milliseconds makes a length of time, which is shown in the longest unit that divides it.
func milliseconds(name, initial string, least float64) *dialect.Variable {
	return variable(name, initial, func(name, s string) (string, error) {
		n, ok := parseMilliseconds(s)
		if !ok {
			return s, invalid(name, s)
		} else if n < least {
			return s, failure.New("22023", `%.0f ms is outside the valid range for parameter "%s" (%.0f ms .. %d ms)`, n, name, least, math.MaxInt32)
		}
		for _, unit := range timeUnits {
			if n != 0 && math.Mod(n, unit.length) == 0 {
				return fmt.Sprintf("%.0f%s", n/unit.length, unit.name), nil
			}
		}
		return "0", nil
	})
}

func timeout(name string, apply func(*settings, time.Duration)) *dialect.Variable {
	v := milliseconds(name, "0", 0)
	v.Apply = func(s *settings, v value.Value) {
		n, _ := parseMilliseconds(v.Str())
		apply(s, time.Duration(n)*time.Millisecond)
	}
	return v
}
