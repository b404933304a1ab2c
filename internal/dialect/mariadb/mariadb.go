// Package mariadb is the MariaDB dialect. It holds the system variables, the SHOW statements and
// information_schema, and joins them to its subpackages: syntax for the grammar, function for
// coercions and built-ins, definition for SHOW CREATE, and failure for errors.
package mariadb

import (
	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect"
	"github.com/isola/isola/internal/dialect/mariadb/definition"
	"github.com/isola/isola/internal/dialect/mariadb/failure"
	"github.com/isola/isola/internal/dialect/mariadb/function"
	"github.com/isola/isola/internal/dialect/mariadb/syntax"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// Version is what clients are told. They choose their SQL by it, so it leads with the MariaDB
// release that Isola follows.
const Version = "10.11.19-MariaDB-Isola"

// Dialect implements dialect.Dialect.
type Dialect struct{}

// Attach implements dialect.Dialect.
func (Dialect) Attach(host dialect.Host) dialect.Front {
	f := &front{Library: function.New(host), host: host}
	f.Version = Version
	f.GroupConcatLimit = func() int { return int(host.Values(false).Get(groupConcatMaxLen).Int()) }
	f.Collation = func() value.Collation { return collationOfLiterals(host.Values(false)) }
	f.Parser = syntax.NewParser(func() syntax.Options {
		mode := host.Values(false).Mode
		return syntax.Options{ANSIQuotes: mode&ansiQuotes != 0, NoBackslashEscapes: mode&NoBackslashEscapes != 0, PipesAsConcat: mode&pipesAsConcat != 0}
	})
	return f
}

// Describe implements dialect.Dialect.
func (Dialect) Describe(err error) *sqlerr.Report { return failure.Describe(err) }

// Verifier implements dialect.Dialect.
func (Dialect) Verifier(password string) []byte { return syntax.Verifier(password) }

// Collation implements dialect.Dialect.
func (Dialect) Collation() value.Collation { return syntax.DefaultCollation }

type front struct {
	*function.Library
	*syntax.Parser
	host dialect.Host
}

func (*front) ParseExpr(text string) (ast.Expr, error)   { return syntax.ParseExpr(text) }
func (*front) RenameColumn(text, from, to string) string { return syntax.RenameColumn(text, from, to) }

func quoteTable(name catalog.Name) string {
	return syntax.QuoteName(name.Database) + "." + syntax.QuoteName(name.Table)
}

func (*front) DescribeForeignKey(child *catalog.Table, fk catalog.ForeignKey) string {
	return quoteTable(child.Name) + ", " + definition.ForeignKey(child, fk)
}

func (f *front) Variable(v *ast.Variable, assign *expr.Expr) (expr.Expr, error) {
	if v.Scope == ast.ScopeUser {
		return f.userVariable(v.Name, assign), nil
	}
	variable, err := Dialect{}.Variable(v.Name)
	switch {
	case err != nil:
		return expr.Expr{}, err
	case v.Scope == ast.ScopeGlobal && variable.SessionOnly:
		return expr.Expr{}, failure.VariableScope.New(v.Name, "SESSION")
	case v.Scope == ast.ScopeSession && variable.GlobalOnly:
		return expr.Expr{}, failure.VariableScope.New(v.Name, "GLOBAL")
	}
	return expr.Expr{Type: f.TypeOf(variable.Default), Eval: func() (value.Value, error) {
		return f.read(variable, v.Scope == ast.ScopeGlobal), nil
	}}, nil
}

func (f *front) read(v *dialect.Variable, global bool) value.Value {
	if v.Compute != nil {
		return v.Compute(f.host)
	}
	return f.host.Values(global || v.GlobalOnly).Get(v)
}

func (f *front) userVariable(name string, assign *expr.Expr) expr.Expr {
	info := f.host.Info()
	if assign != nil {
		return expr.Expr{Type: assign.Type, Volatile: true, Eval: func() (value.Value, error) {
			v, err := assign.Eval()
			if err == nil {
				info.UserVariables[name] = dialect.UserVariable{Value: v, Type: assign.Type}
			}
			return v, err
		}}
	}
	// The statement may give the variable another type as it runs; reads keep the one it had.
	t := info.UserVariables[name].Type
	if t.Kind == value.KindNull {
		t = function.Text
	}
	return expr.Expr{Type: t, Rank: expr.RankLiteral, Eval: func() (value.Value, error) {
		current := info.UserVariables[name]
		return f.Convert(expr.Constant(current.Value, current.Type), t).Eval()
	}}
}
