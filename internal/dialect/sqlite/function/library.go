// Package function is SQLite's coercions, operators and built-in functions.
//
// Each works on whatever kinds its arguments turn out to have, so none is overloaded by type.
package function

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect"
	"github.com/isola/isola/internal/dialect/sqlite/datum"
	"github.com/isola/isola/internal/dialect/sqlite/syntax"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// A Library is the part of expr.Language that needs no parser, for one session.
type Library struct{ Host dialect.Host }

// TypeOf implements expr.Language.
func (Library) TypeOf(value.Value) value.Type { return datum.Computed }

// collationOf returns that of the first operand of the highest rank.
func collationOf(operands []expr.Expr) value.Collation {
	if len(operands) == 0 {
		return value.Mixed
	}
	return max(value.Mixed, slices.MaxFunc(operands, func(a, b expr.Expr) int { return int(a.Rank) - int(b.Rank) }).Type.Collation)
}

// Compared makes numbers of all if one prefers to be, and text of computed values that meet text.
func (l Library) Compared(operands ...expr.Expr) value.Type {
	t, untyped := l.Common(operands...), false
	for _, e := range operands {
		a := e.Type.Affinity
		t.Affinity, untyped = max(t.Affinity, min(a, value.NumericAffinity)), untyped || a == value.AnyAffinity || a == value.BlobAffinity
	}
	if untyped && !t.Affinity.IsNumeric() {
		t.Affinity = value.NoAffinity
	}
	return t
}

// Common implements expr.Language.
func (Library) Common(results ...expr.Expr) value.Type {
	t := datum.Computed
	t.Collation = collationOf(results)
	return t
}

// Convert has work only for LIMIT and OFFSET, to which a negative number is as good as none.
func (Library) Convert(e expr.Expr, to value.Type) expr.Expr {
	if to.Kind != value.KindInt {
		e.Type.Kind, e.Type.Collation = value.KindAny, max(e.Type.Collation, value.Mixed)
		return e
	}
	return expr.Expr{Type: to, Eval: func() (value.Value, error) {
		v, err := e.Eval()
		if v = datum.Prefer(v, value.IntegerAffinity); err == nil && v.Kind() != value.KindInt {
			err = sqlerr.DataTruncated
		}
		if v.Int() < 0 {
			v = value.Null
		}
		return v, err
	}}
}

// Cast implements expr.Language.
func (Library) Cast(e expr.Expr, to value.Type) expr.Expr {
	to.Collation = max(e.Type.Collation, value.Mixed)
	return expr.Map(e, to, func(v value.Value) (value.Value, error) { return datum.Cast(v, to.Affinity), nil })
}

// Comparand implements expr.Language.
func (Library) Comparand(e expr.Expr, to value.Type) expr.Expr {
	if to.Affinity < value.TextAffinity || e.Type.Affinity >= to.Affinity {
		return e
	}
	return expr.Map(e, e.Type, func(v value.Value) (value.Value, error) { return datum.Prefer(v, to.Affinity), nil })
}

// Condition implements expr.Language.
func (Library) Condition(e expr.Expr) expr.Expr {
	if e.Type == value.TypeBool {
		return e
	}
	return expr.Map(e, value.TypeBool, func(v value.Value) (value.Value, error) { return value.Bool(datum.Real(v) != 0), nil })
}

// Assigned implements expr.Language.
func (Library) Assigned(e expr.Expr, _ *catalog.Column) expr.Expr { return e }

// strictKinds holds what the columns of a STRICT table insist on.
var strictKinds = [...]string{value.BlobAffinity: "blob", value.TextAffinity: "text", value.IntegerAffinity: "integer", value.RealAffinity: "real"}

// Storer implements expr.Language.
func (Library) Storer(t *catalog.Table, c *catalog.Column) expr.Store {
	wanted := strictKinds[c.Type.Affinity]
	return func(v value.Value) (value.Value, error) {
		switch v = datum.Prefer(v, c.Type.Affinity); {
		case wanted == "" || datum.KindName(v) == wanted:
			return v, nil
		case c.RowID:
			return v, sqlerr.DataTruncated
		}
		kind := strings.Replace(strings.ToUpper(datum.KindName(v)), "INTEGER", "INT", 1)
		return v, &sqlerr.Report{Code: 3091, State: "23000", Message: fmt.Sprintf("cannot store %s value in %s column %s.%s", kind, c.Type.Name, t.Spelling, c.Name)}
	}
}

// A call is a function's arguments, with the collation that they compare in.
type call struct {
	Library
	args      []value.Value
	exprs     []expr.Expr
	collation value.Collation
	// madeJSON is set while the latest result of json_extract is an array or an object.
	madeJSON bool
	// globbed is the latest pattern of GLOB, compiled.
	pattern string
	globbed *regexp.Regexp
}

func (c *call) text(i int) string { return datum.Text(c.args[i]) }
func (c *call) int(i int) int64   { return datum.Integer(c.args[i]) }

type body func(*call) (value.Value, error)

type builtin struct {
	least, most int // arguments
	body        body
	traits
}

type traits uint8

const (
	seesNull traits = 1 << iota // or else any NULL argument gives NULL
	volatile
	makesJSON
)

// many is SQLite's limit on a function's arguments.
const many = 1000

var builtins = map[string]builtin{}

func init() {
	for _, group := range []map[string]builtin{operators, numberFunctions, stringFunctions, timeFunctions, generalFunctions, jsonFunctions} {
		maps.Copy(builtins, group)
	}
}

func wrongCount(name string) error {
	return syntax.Mistake("wrong number of arguments to function %s()", name)
}

// Call implements expr.Language.
func (l Library) Call(name string, args []expr.Expr) (expr.Expr, error) {
	switch name {
	case "coalesce", "ifnull", "iif", "if":
		return l.lazy(name, args)
	case "unary +":
		args[0].Type.Affinity = value.NoAffinity
		return args[0], nil
	}
	f, known := builtins[name]
	switch {
	case !known && strings.HasPrefix(name, "json"):
		return expr.Expr{}, sqlerr.NotSupported.New("the function " + name)
	case !known:
		return expr.Expr{}, syntax.Mistake("no such function: %s", name)
	case len(args) < f.least || len(args) > f.most:
		return expr.Expr{}, wrongCount(name)
	}
	c := &call{Library: l, exprs: args, args: make([]value.Value, len(args)), collation: collationOf(args)}
	e := expr.Expr{Type: datum.Computed, Volatile: f.traits&volatile != 0, Eval: func() (value.Value, error) {
		if err := expr.EvalAll(args, c.args); err != nil || f.traits&seesNull == 0 && slices.Contains(c.args, value.Null) {
			return value.Null, err
		}
		return f.body(c)
	}}
	if f.traits&makesJSON != 0 {
		e.IsJSON = always
	} else if name == "json_extract" {
		e.IsJSON = func() bool { return c.madeJSON }
	}
	if slices.ContainsFunc(args, func(arg expr.Expr) bool { return arg.Rank == expr.RankExplicit }) {
		e.Rank, e.Type.Collation = expr.RankExplicit, c.collation
	}
	return e, nil
}

// lazy builds the functions that evaluate only the arguments that they need.
func (l Library) lazy(name string, args []expr.Expr) (expr.Expr, error) {
	if len(args) < 2 || name == "ifnull" && len(args) > 2 {
		return expr.Expr{}, wrongCount(name)
	}
	if name == "coalesce" || name == "ifnull" {
		e := expr.Coalesce(args, datum.Computed)
		if !slices.ContainsFunc(args, func(arg expr.Expr) bool { return arg.IsJSON == nil }) {
			e.IsJSON = args[0].IsJSON
		}
		return e, nil
	}
	var conditions, results []expr.Expr
	for ; len(args) >= 2; args = args[2:] {
		conditions, results = append(conditions, l.Condition(args[0])), append(results, args[1])
	}
	return expr.Case(conditions, slices.Concat(results, args, []expr.Expr{expr.Constant(value.Null, datum.Computed)}), datum.Computed), nil
}

// Version is the release of SQLite that Isola follows.
const Version = "3.54.0"

func first(c *call) (value.Value, error) { return c.args[0], nil }

func extreme(order int) body {
	return func(c *call) (value.Value, error) {
		return slices.MaxFunc(c.args, func(a, b value.Value) int { return order * value.Compare(a, b, c.collation) }), nil
	}
}

func counter(read func(*dialect.Info) uint64) builtin {
	return builtin{body: func(c *call) (value.Value, error) { return value.Int(int64(read(c.Host.Info()))), nil }}
}

var generalFunctions = map[string]builtin{
	"typeof": {1, 1, func(c *call) (value.Value, error) { return text(datum.KindName(c.args[0])) }, seesNull},
	"nullif": {2, 2, func(c *call) (value.Value, error) {
		if value.Compare(c.args[0], c.args[1], c.collation) == 0 {
			return value.Null, nil
		}
		return c.args[0], nil
	}, seesNull},
	"min": {2, many, extreme(-1), 0}, "max": {2, many, extreme(1), 0},
	"likely": {1, 1, first, 0}, "unlikely": {1, 1, first, 0}, "likelihood": {2, 2, first, 0},
	"sqlite_version":    {body: func(*call) (value.Value, error) { return text(Version) }},
	"last_insert_rowid": counter(func(i *dialect.Info) uint64 { return i.LastInsertID }),
	"changes":           counter(func(i *dialect.Info) uint64 { return i.Changes }),
	"total_changes":     counter(func(i *dialect.Info) uint64 { return i.TotalChanges }),
}
