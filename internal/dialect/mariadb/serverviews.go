package mariadb

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/isola/isola/internal/dialect/mariadb/syntax"
	"github.com/isola/isola/internal/isolation"
)

const variableColumns = "VARIABLE_NAME VARIABLE_VALUE"

var serverViews = map[string]systemView{
	"SCHEMATA":       {rows: (*front).schemata, columns: "CATALOG_NAME SCHEMA_NAME DEFAULT_CHARACTER_SET_NAME DEFAULT_COLLATION_NAME SQL_PATH SCHEMA_COMMENT"},
	"ENGINES":        {rows: (*front).engines, columns: "ENGINE SUPPORT COMMENT TRANSACTIONS XA SAVEPOINTS"},
	"CHARACTER_SETS": {rows: (*front).characterSets, columns: "CHARACTER_SET_NAME DEFAULT_COLLATE_NAME DESCRIPTION #MAXLEN"},
	"COLLATIONS":     {rows: (*front).collations, columns: "COLLATION_NAME CHARACTER_SET_NAME #ID IS_DEFAULT IS_COMPILED #SORTLEN"},
	"COLLATION_CHARACTER_SET_APPLICABILITY": {
		columns: "COLLATION_NAME CHARACTER_SET_NAME FULL_COLLATION_NAME #ID IS_DEFAULT",
		rows:    func(f *front, add adder) { f.collations(func(c ...any) { add(c[0], c[1], c[0], c[2], c[3]) }) },
	},
	"SESSION_VARIABLES": {rows: func(f *front, add adder) { f.listVariables(false, inCapitals(add)) }, columns: variableColumns},
	"GLOBAL_VARIABLES":  {rows: func(f *front, add adder) { f.listVariables(true, inCapitals(add)) }, columns: variableColumns},
	"SESSION_STATUS":    {rows: func(f *front, add adder) { f.listStatus(inCapitals(add)) }, columns: variableColumns},
	"GLOBAL_STATUS":     {rows: func(f *front, add adder) { f.listStatus(inCapitals(add)) }, columns: variableColumns},
	"PROCESSLIST":       {rows: (*front).processes, columns: "#ID USER HOST DB COMMAND #TIME STATE INFO"},

	"INNODB_TRX": {innodb: listTransactions, columns: `#trx_id trx_state trx_started trx_requested_lock_id trx_wait_started #trx_mysql_thread_id
		trx_query #trx_rows_locked #trx_rows_modified trx_isolation_level`},
	"INNODB_LOCKS":      {innodb: listLocks, columns: "lock_id #lock_trx_id lock_mode lock_type lock_table lock_index lock_data"},
	"INNODB_LOCK_WAITS": {innodb: listLockWaits, columns: "#requesting_trx_id requested_lock_id #blocking_trx_id blocking_lock_id"},
}

func inCapitals(add adder) adder {
	return func(cells ...any) { add(strings.ToUpper(cells[0].(string)), cells[1]) }
}

func (f *front) schemata(add adder) {
	for _, db := range f.databases() {
		add(catalogName, db.Name, syntax.CharsetOf(db.Collation), syntax.CollationNames[db.Collation], nil, db.Comment)
	}
}

func (*front) engines(add adder) {
	add(engineName, "DEFAULT", "Isola's storage, under InnoDB's rules for transactions and locks", "YES", "YES", "YES")
}

func isCharsetDefault(c syntax.NamedCollation) bool {
	usual, _ := syntax.CharsetDefault(syntax.CharsetOf(c.Collation))
	return usual == c.Collation
}

var charsetDescriptions = map[string]string{
	"binary": "Binary pseudo charset", "ascii": "US ASCII", "latin1": "cp1252 West European", "utf8mb3": "UTF-8 Unicode", "utf8mb4": "UTF-8 Unicode",
}

func (*front) characterSets(add adder) {
	for _, c := range syntax.Collations {
		if name := syntax.CharsetOf(c.Collation); isCharsetDefault(c) {
			add(name, c.Name, charsetDescriptions[name], c.CharBytes())
		}
	}
}

func (*front) collations(add adder) {
	for _, c := range syntax.Collations {
		add(c.Name, syntax.CharsetOf(c.Collation), c.ID, pick(isCharsetDefault(c), "Yes", ""), "Yes", pick(strings.Contains(c.Name, "_unicode_"), 8, 1))
	}
}

func (f *front) listVariables(global bool, add adder) {
	for _, name := range slices.Sorted(maps.Keys(variablesByName())) {
		switch v := variablesByName()[name]; {
		case global && v.SessionOnly:
		case v.Switch:
			add(name, switchNames[f.read(v, global).Int()])
		default:
			current := f.read(v, global)
			add(name, pick(current.IsNull(), "", current.String()))
		}
	}
}

func (f *front) listStatus(add adder) {
	sessions, running := f.host.Sessions(), 0
	for _, s := range sessions {
		running += pick(s.Statement == "", 0, 1)
	}
	add("Ssl_cipher", "")
	add("Threads_connected", fmt.Sprint(len(sessions)))
	add("Threads_running", fmt.Sprint(running))
	add("Uptime", fmt.Sprint(secondsSince(f.host.Info().Started)))
}

func secondsSince(t time.Time) int { return int(time.Since(t).Seconds()) }

var waitStates = map[uint64]string{
	isolation.SpaceTable: "Waiting for table metadata lock", isolation.SpaceDatabase: "Waiting for schema metadata lock", isolation.SpaceName: "User lock",
}

func (f *front) processes(add adder) {
	for _, s := range f.host.Sessions() {
		state := pick(s.Statement == "", "", "Executing")
		if s.Waiting {
			state = cmp.Or(waitStates[s.WaitingFor], "Waiting for a row")
		}
		add(int(s.ID), s.User, s.Host, orNull(s.Database), pick(s.Statement == "", "Sleep", "Query"), secondsSince(s.Since), state, orNull(s.Statement))
	}
}
