package syntax

import (
	"strings"

	tree "github.com/sqlc-dev/meyer/ast"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect/sqlite/datum"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/value"
)

// listings are the pragmas whose value is an argument, and that read the database.
var listings = map[string]bool{
	"table_info": true, "table_xinfo": true, "index_list": true, "index_info": true,
	"foreign_key_list": true, "database_list": true, "wal_checkpoint": true,
	"foreign_key_check": true, "integrity_check": true, "quick_check": true,
}

// echoed are the session's pragmas that answer an assignment with the new value.
var echoed = map[string]bool{"busy_timeout": true, "wal_autocheckpoint": true, "mmap_size": true, "journal_size_limit": true, "locking_mode": true}

func (t *translator) pragma(s *tree.PragmaStmt) ast.Statement {
	name, given := fold(s.Name.Name.Name), unquote(s.Value)
	report := &ast.Report{Name: name, About: catalog.Name{Table: given}}
	number := int32(datum.Integer(value.String(given)))
	switch header := name == "user_version" || name == "application_id"; {
	case name == "optimize" || name == "shrink_memory" || name == "incremental_vacuum":
		return &ast.Nothing{}
	case listings[name] || !s.HasValue:
		return &ast.Pragma{Report: report, Reads: listings[name] || header}
	case name == "user_version":
		return &ast.Pragma{Edit: &ast.EditDatabase{Edit: func(db *catalog.Database) { db.UserVersion = number }}}
	case header:
		return &ast.Pragma{Edit: &ast.EditDatabase{Edit: func(db *catalog.Database) { db.ApplicationID = number }}}
	case name == "journal_mode":
		return journalMode(fold(given), report)
	case !echoed[name]:
		report = nil
	}
	return &ast.Pragma{Variable: name, To: value.String(given), Report: report}
}

// journalMode takes every rollback journal for DELETE, since they lock alike. Like SQLite, it
// answers with the mode in force, and takes an unknown one for a question.
func journalMode(mode string, report *ast.Report) ast.Statement {
	switch mode {
	case "wal", "delete", "truncate", "persist", "memory", "off":
		return &ast.Pragma{WAL: new(mode == "wal"), Report: report}
	}
	return &ast.Pragma{Report: report}
}

func unquote(text string) string {
	if len(text) < 2 || !strings.Contains("'\"`[", text[:1]) {
		return text
	}
	return strings.ReplaceAll(text[1:len(text)-1], text[:1]+text[:1], text[:1])
}
