package sqlite

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/isola/isola/internal/dialect"
	"github.com/isola/isola/internal/dialect/sqlite/datum"
	"github.com/isola/isola/internal/dialect/sqlite/syntax"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// number is a pragma that takes an integer, or one of some words for 0, 1 and so on.
func number(name string, initial int64, words ...string) *dialect.Variable {
	return &dialect.Variable{Names: []string{name}, Default: value.Int(initial), Parse: func(_ string, v value.Value) (value.Value, error) {
		if i := slices.Index(words, value.LowerASCII(v.Str())); i >= 0 {
			return value.Int(int64(i)), nil
		}
		if v = datum.Spelled(v); !v.Kind().IsNumber() {
			return v, syntax.Mistake("%s cannot be %s", name, datum.Quote(v))
		}
		return value.Int(datum.Integer(v)), nil
	}}
}

func toggle(name string, apply func(*dialect.Settings, bool)) *dialect.Variable {
	v := number(name, 0, "off", "on", "no", "yes", "false", "true")
	parse := v.Parse
	v.Parse = func(name string, given value.Value) (value.Value, error) {
		n, err := parse(name, given)
		if datum.Spelled(given) == given { // a word
			return value.Int(n.Int() % 2), err
		}
		return value.Bool(n.IsTrue()), err
	}
	if apply != nil {
		v.Apply = func(s *dialect.Settings, on value.Value) { apply(s, on.IsTrue()) }
	}
	return v
}

// fixed is a pragma whose other values would mean something that Isola lacks.
func fixed(v *dialect.Variable) *dialect.Variable {
	parse := v.Parse
	v.Parse = func(name string, given value.Value) (value.Value, error) {
		to, err := parse(name, given)
		if err == nil && to != v.Default {
			err = sqlerr.NotSupported.New("PRAGMA " + name + " = " + given.Str())
		}
		return to, err
	}
	return v
}

// choice is a pragma that takes one of some words, the first by default.
func choice(name string, apply func(*dialect.Settings, int), words ...string) *dialect.Variable {
	v := &dialect.Variable{Names: []string{name}, Default: value.String(words[0]), Parse: func(_ string, v value.Value) (value.Value, error) {
		if i := slices.IndexFunc(words, func(word string) bool { return strings.EqualFold(word, v.Str()) }); i >= 0 {
			return value.String(words[i]), nil
		}
		return v, syntax.Mistake("%s cannot be %s; use %s", name, datum.Quote(v), strings.Join(words, " or "))
	}}
	if apply != nil {
		v.Apply = func(s *dialect.Settings, to value.Value) { apply(s, slices.Index(words, to.Str())) }
	}
	return v
}

func busyTimeout() *dialect.Variable {
	v := number("busy_timeout", 0)
	parse := v.Parse
	v.Parse = func(name string, given value.Value) (value.Value, error) {
		n, err := parse(name, given)
		return value.Int(min(max(n.Int(), 0), math.MaxInt32)), err
	}
	v.Apply = func(s *dialect.Settings, to value.Value) {
		s.Locking.RowLockTimeout = time.Duration(to.Int()) * time.Millisecond
		// These have no pragma.
		s.Autocommit, s.MaxSessions, s.Statement.Zone, s.Level = true, math.MaxInt32-1, time.UTC, isolation.Serializable
	}
	return v
}

func foreignKeys() *dialect.Variable {
	v := toggle("foreign_keys", func(s *dialect.Settings, on bool) {
		s.Statement.ForeignKeyChecks, s.Mode = on, value.Bool(on).Uint() // plans depend on it
	})
	v.Characteristic = true
	return v
}

var beginLocks = []isolation.Access{isolation.NoAccess, isolation.WriteAccess, isolation.SoleAccess}

var variables = []*dialect.Variable{
	busyTimeout(), foreignKeys(),
	toggle("read_uncommitted", func(s *dialect.Settings, on bool) { s.Locking.ReadUncommitted = on }),
	toggle(dialect.DeferForeignKeys, func(s *dialect.Settings, on bool) { s.Statement.DeferForeignKeys = on }),
	toggle("query_only", func(s *dialect.Settings, on bool) { s.ReadOnly = on }),
	choice("cache", func(s *dialect.Settings, i int) { s.Locking.SharedCache = i == 1 }, "private", "shared"),
	choice("txlock", func(s *dialect.Settings, i int) { s.BeginLock = beginLocks[i] }, "deferred", "immediate", "exclusive"),

	// These tune SQLite's files and memory, or concern what Isola lacks. They are kept and change nothing.
	number("synchronous", 2, "off", "normal", "full", "extra"), number("temp_store", 0, "default", "file", "memory"),
	number("auto_vacuum", 0, "none", "full", "incremental"), number("cache_size", -2000), number("page_size", 4096),
	number("mmap_size", 0), number("wal_autocheckpoint", 1000), number("journal_size_limit", -1), number("analysis_limit", 0),
	toggle("recursive_triggers", nil), toggle("trusted_schema", nil), toggle("fullfsync", nil),

	fixed(toggle("case_sensitive_like", nil)), fixed(toggle("ignore_check_constraints", nil)),
	fixed(toggle("legacy_alter_table", nil)), fixed(toggle("writable_schema", nil)),
	fixed(choice("locking_mode", nil, "normal", "exclusive")), choice("encoding", nil, "UTF-8"),
}

// Variables implements dialect.Dialect.
func (Dialect) Variables() []*dialect.Variable { return variables }

// Variable implements dialect.Dialect.
func (Dialect) Variable(name string) (*dialect.Variable, error) {
	if i := slices.IndexFunc(variables, func(v *dialect.Variable) bool { return v.Names[0] == name }); i >= 0 {
		return variables[i], nil
	}
	return nil, sqlerr.NotSupported.New("PRAGMA " + name)
}

// shorthands are the names that SQLite's Go drivers have for some pragmas.
var shorthands = map[string]string{"timeout": "busy_timeout", "fk": "foreign_keys", "journal": "journal_mode", "sync": "synchronous"}

// Opening takes a pragma's name, with or without a leading underscore, or _pragma=name(value).
func (d Dialect) Opening(settings [][2]string) (statements []string, _ error) {
	for _, setting := range settings {
		name, given := strings.TrimPrefix(value.LowerASCII(setting[0]), "_"), setting[1]
		if name == "pragma" {
			name, given, _ = strings.Cut(strings.Replace(strings.TrimSuffix(given, ")"), "(", "=", 1), "=")
			name, given = value.LowerASCII(strings.TrimSpace(name)), strings.Trim(given, " '")
		}
		if full, ok := shorthands[name]; ok {
			name = full
		}
		if _, err := d.Variable(name); err != nil && name != "journal_mode" {
			return nil, syntax.Mistake("unknown parameter %s", name)
		}
		statement := "PRAGMA " + name + " = " + datum.Quote(value.String(given))
		if name == "busy_timeout" { // a change of journal may have to wait
			statements = slices.Insert(statements, 0, statement)
		} else {
			statements = append(statements, statement)
		}
	}
	return statements, nil
}
