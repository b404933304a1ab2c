package mariadb

import (
	"github.com/isola/isola/internal/dialect/mariadb/definition"
	"github.com/isola/isola/internal/dialect/mariadb/failure"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/expr"
)

// emptyReports holds the columns of the SHOW statements that list what Isola has none of.
var emptyReports = map[string][]string{
	"PLUGINS": {"Name", "Status", "Type", "Library", "License"},
	"TRIGGERS": {
		"Trigger", "Event", "Table", "Statement", "Timing", "@Created", "sql_mode", "Definer", "character_set_client", "collation_connection",
		"Database Collation",
	},
	"EVENTS": {
		"Db", "Name", "Definer", "Time zone", "Type", "@Execute at", "Interval value", "Interval field", "@Starts", "@Ends", "Status", "#Originator",
		"character_set_client", "collation_connection", "Database Collation",
	},
	"ROUTINES": {
		"Db", "Name", "Type", "Definer", "@Modified", "@Created", "Security_type", "Comment", "character_set_client", "collation_connection",
		"Database Collation",
	},
}

func (f *front) Report(r *ast.Report) (*expr.View, error) {
	switch r.Name {
	case "VARIABLES":
		return listOf("Variable_name Value").Fill(func(add adder) { f.listVariables(r.Global, add) }), nil
	case "STATUS":
		return listOf("Variable_name Value").Fill(f.listStatus), nil
	case "WARNINGS", "ERRORS":
		return listOf("Level #Code Message").Fill(func(add adder) { f.listWarnings(r.Name == "ERRORS", add) }), nil
	case "PROCESSLIST":
		return listOf("#Id User Host db Command #Time State Info").Fill(f.processes), nil
	case "ENGINE":
		return f.innodbView(listOf("Type Name Status"), listStatus)
	case "ENGINES":
		return listOf("Engine Support Comment Transactions XA Savepoints").Fill(f.engines), nil
	case "COLLATION":
		return listOf("Collation Charset #Id Default Compiled #Sortlen").Fill(f.collations), nil
	case "CHARSET":
		return list("Charset", "Description", "Default collation", "#Maxlen").Fill(func(add adder) {
			f.characterSets(func(c ...any) { add(c[0], c[2], c[1], c[3]) })
		}), nil
	case "DATABASES":
		return ofNames(list("Database" + patternOf(r))).Fill(func(add adder) { f.schemata(func(c ...any) { add(c[1]) }) }), nil
	case "CREATE DATABASE":
		db, err := f.database(r.About.Database)
		if err != nil {
			return nil, err
		}
		return oneRow(list("Database", "Create Database"), db.Name, definition.Database(db, r.Full)), nil
	case "TABLES", "TABLE STATUS":
		return f.showTables(r)
	case "GRANTS":
		return f.showGrants(r.Account)
	case "XA RECOVER":
		return f.recover(r.Full), nil
	case "ANALYZE":
		return f.analyze(r.Tables)
	}
	if columns, ok := emptyReports[r.Name]; ok {
		return list(columns...).Fill(func(adder) {}), nil
	}
	return f.describe(r)
}

func (f *front) listWarnings(onlyErrors bool, add adder) {
	for _, warning := range f.host.State().Warnings {
		if described := failure.Describe(warning.Err); !onlyErrors || warning.Level == "Error" {
			add(string(warning.Level), described.Code, described.Message)
		}
	}
}
