package mariadb

import (
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect"
	"github.com/isola/isola/internal/dialect/mariadb/failure"
	"github.com/isola/isola/internal/dialect/mariadb/function"
	"github.com/isola/isola/internal/dialect/mariadb/syntax"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/value"
)

type settings = dialect.Settings

const (
	yearOfSeconds = 365 * 24 * 60 * 60

	defaultCharset, defaultCollation = "utf8mb4", "utf8mb4_general_ci"
)

var groupConcatMaxLen = integer("group_concat_max_len", 1<<20, 4, 1<<30, nil)

var variables = sync.OnceValue(func() []*dialect.Variable {
	all := slices.Concat(transactionVariables(), statementVariables(), serverVariables(), fixedVariables())
	for _, v := range all {
		if v.Needs == 0 {
			v.Needs = catalog.Super
		}
	}
	return all
})

var variablesByName = sync.OnceValue(func() map[string]*dialect.Variable {
	byName := map[string]*dialect.Variable{}
	for _, v := range variables() {
		for _, name := range v.Names {
			byName[name] = v
		}
	}
	return byName
})

// Variables implements dialect.Dialect.
func (Dialect) Variables() []*dialect.Variable { return variables() }

// Variable implements dialect.Dialect.
func (Dialect) Variable(name string) (*dialect.Variable, error) {
	if v := variablesByName()[name]; v != nil {
		return v, nil
	}
	return nil, failure.UnknownVariable.New(name)
}

func transactionVariables() []*dialect.Variable {
	level := choice("tx_isolation", isolation.LevelNames, int(isolation.RepeatableRead), func(s *settings, i int) { s.Level = isolation.Level(i) })
	level.Names, level.Characteristic = append(level.Names, "transaction_isolation"), true
	readOnly := toggle("tx_read_only", false, func(s *settings, on bool) { s.ReadOnly = on })
	readOnly.Names, readOnly.Characteristic = append(readOnly.Names, "transaction_read_only"), true
	noGaps := global(toggle("innodb_locks_unsafe_for_binlog", false, func(s *settings, on bool) { s.NoGapLocks = on }))
	noGaps.AtStartOnly = true
	return []*dialect.Variable{
		level, readOnly, noGaps,
		toggle("isola_skip_routines", false, func(s *settings, on bool) { s.SkipRoutines = on }),
		toggle("autocommit", true, func(s *settings, on bool) { s.Autocommit = on }),
		toggle("innodb_snapshot_isolation", true, func(s *settings, on bool) { s.Locking.SnapshotCheck = on }),
		choice("completion_type", []string{"NO_CHAIN", "CHAIN", "RELEASE"}, 0, func(s *settings, i int) { s.Chain, s.Release = i == 1, i == 2 }),
		timeout("innodb_lock_wait_timeout", 50, 0, 100_000_000, func(s *settings) *time.Duration { return &s.Locking.RowLockTimeout }),
		timeout("lock_wait_timeout", 86400, 0, yearOfSeconds, func(s *settings) *time.Duration { return &s.Locking.ObjectLockTimeout }),
		ofSession("in_transaction", func(h dialect.Host) value.Value { return value.Bool(h.InTransaction()) }),
	}
}

func statementVariables() []*dialect.Variable {
	return []*dialect.Variable{
		sqlMode(), timeZone(), selectLimit(), groupConcatMaxLen,
		integer("max_recursive_iterations", 1000, 0, 1<<32-1, func(s *settings, n int64) { s.Statement.MaxRounds = new(uint64(n)) }),
		toggle("foreign_key_checks", true, func(s *settings, on bool) { s.Statement.ForeignKeyChecks = on }),
		charset("character_set_client"), charset("character_set_results"),
		connectionVariable("character_set_connection", syntax.CharsetDefault, syntax.CharsetOf),
		connectionVariable("collation_connection", syntax.Collation, func(c value.Collation) string { return syntax.CollationNames[c] }),
		{
			Names: []string{"max_statement_time"}, Default: value.Decimal(0, 6), Parse: parseSeconds,
			Apply: func(s *settings, v value.Value) { s.StatementTimeout = function.Seconds(v) },
		},
		ofSession("last_insert_id", func(h dialect.Host) value.Value { return value.Int(int64(h.Info().LastInsertID)) }),
		ofSession("warning_count", func(h dialect.Host) value.Value { return value.Int(int64(h.State().WarningCount)) }),
		databaseCharset(),
		ofDatabase("collation_database", func(c value.Collation) string { return syntax.CollationNames[c] }),
		// These are permissions and hints: ignoring them changes no result.
		toggle("unique_checks", true, nil), toggle("sql_log_bin", true, nil), toggle("sql_notes", true, nil),
		integer("net_read_timeout", 30, 1, yearOfSeconds, nil), integer("net_write_timeout", 60, 1, yearOfSeconds, nil),
		integer("interactive_timeout", 28800, 1, yearOfSeconds, nil),
		{Names: []string{"optimizer_switch"}, Default: value.String(""), Parse: parseText},
	}
}

func selectLimit() *dialect.Variable {
	return &dialect.Variable{
		Names: []string{"sql_select_limit"}, Default: value.Uint(math.MaxUint64),
		Parse: func(name string, v value.Value) (value.Value, error) {
			if !v.Kind().IsInteger() {
				return v, failure.VariableType.New(name)
			}
			return value.Uint(pick(v.Float() < 0, 0, v.Uint())), nil
		},
		Apply: func(s *settings, v value.Value) {
			s.Statement.SelectLimit = pick(v.Uint() == math.MaxUint64, value.Value{}, v)
		},
	}
}

// ofDatabase makes a variable that spells the default collation of the session's database.
func ofDatabase(name string, spell func(value.Collation) string) *dialect.Variable {
	return &dialect.Variable{Names: []string{name}, Default: value.String(spell(syntax.DefaultCollation)), Compute: func(h dialect.Host) value.Value {
		if db := h.Catalog().Database(h.Info().Database); db != nil {
			return value.String(spell(db.Collation))
		}
		return value.String(spell(syntax.DefaultCollation))
	}}
}

// databaseCharset can be set only to say how LOAD DATA's files are encoded, as mariadb-import does.
func databaseCharset() *dialect.Variable {
	v := ofDatabase("character_set_database", syntax.CharsetOf)
	own := v.Compute
	v.Parse, v.Compute = charset(v.Names[0]).Parse, func(h dialect.Host) value.Value {
		set := h.Values(false).Get(v)
		return pick(set.Str() == defaultCharset, own(h), set)
	}
	return v
}

func serverVariables() []*dialect.Variable {
	readOnly := global(toggle("read_only", false, func(s *settings, on bool) { s.ServerReadOnly = on }))
	readOnly.Needs = catalog.ReadOnlyAdmin
	sessions := global(integer("max_connections", 1024, 10, 100_000, func(s *settings, n int64) { s.MaxSessions = int(n) }))
	sessions.Needs = catalog.Super | catalog.ConnectionAdmin
	return []*dialect.Variable{
		readOnly, sessions,
		global(integer("max_allowed_packet", 16<<20, 1024, 1<<30, func(s *settings, n int64) { s.MaxMessage = int(n) })),
		timeout("wait_timeout", 28800, 1, yearOfSeconds, func(s *settings) *time.Duration { return &s.IdleTimeout }),
	}
}

// fixedVariables tell clients how the server behaves. Setting one to anything else is not supported.
func fixedVariables() (all []*dialect.Variable) {
	zone, _ := time.Now().Zone()
	for name, text := range map[string]string{
		"version": Version, "version_comment": "Isola", "system_time_zone": zone, "character_set_system": defaultCharset,
		"version_compile_os": runtime.GOOS, "have_ssl": "DISABLED", "have_query_cache": "NO", "query_cache_type": "OFF",
	} {
		all = append(all, &dialect.Variable{Names: []string{name}, Default: value.String(text), GlobalOnly: true, Fixed: true})
	}
	for name, text := range map[string]string{
		"default_storage_engine": engineName, "storage_engine": engineName, "init_connect": "",
		"character_set_server": defaultCharset, "collation_server": defaultCollation,
	} {
		all = append(all, fixed(&dialect.Variable{Names: []string{name}, Default: value.String(text), Parse: parseText}))
	}
	for name, n := range map[string]int64{
		"auto_increment_increment": 1, "auto_increment_offset": 1, "div_precision_increment": 4, "lower_case_table_names": 0,
		"innodb_autoinc_lock_mode": 1, "innodb_flush_log_at_trx_commit": 1, "net_buffer_length": 16384, "query_cache_size": 0, "protocol_version": 10,
	} {
		all = append(all, fixed(integer(name, n, 0, 1<<31, nil)))
	}
	for name, on := range map[string]bool{
		"log_bin": false, "performance_schema": false, "sql_auto_is_null": false, "sql_safe_updates": false, "sql_quote_show_create": true,
		"innodb_deadlock_detect": true, "innodb_rollback_on_timeout": false, "explicit_defaults_for_timestamp": true,
		"check_constraint_checks": true, "local_infile": true, "innodb_strict_mode": true, "lower_case_file_system": false,
	} {
		all = append(all, fixed(toggle(name, on, nil)))
	}
	return all
}

// The flags of sql_mode that the grammar obeys.
const (
	ansiQuotes = function.FirstFreeMode << iota
	// NoBackslashEscapes is reported to clients, which quote strings by it.
	NoBackslashEscapes
	pipesAsConcat
	fullGroupBy
)

// sqlModes lists the modes that Isola has, in MariaDB's order, with their bits in Settings.Mode.
var sqlModes = []struct {
	name string
	bit  uint64
}{
	{"PIPES_AS_CONCAT", pipesAsConcat}, {"ANSI_QUOTES", ansiQuotes}, {"IGNORE_SPACE", 0}, {"ONLY_FULL_GROUP_BY", fullGroupBy},
	{"NO_AUTO_VALUE_ON_ZERO", 0}, {"NO_BACKSLASH_ESCAPES", NoBackslashEscapes}, {"STRICT_TRANS_TABLES", 0}, {"STRICT_ALL_TABLES", 0},
	{"NO_ZERO_IN_DATE", function.NoZeroInDate}, {"NO_ZERO_DATE", function.NoZeroDate},
	{"ERROR_FOR_DIVISION_BY_ZERO", function.DivisionByZeroIsError}, {"TRADITIONAL", 0}, {"NO_AUTO_CREATE_USER", 0}, {"NO_ENGINE_SUBSTITUTION", 0},
}

const traditional = "STRICT_TRANS_TABLES,STRICT_ALL_TABLES,NO_ZERO_IN_DATE,NO_ZERO_DATE,ERROR_FOR_DIVISION_BY_ZERO," +
	"TRADITIONAL,NO_AUTO_CREATE_USER,NO_ENGINE_SUBSTITUTION"

func sqlMode() *dialect.Variable {
	return &dialect.Variable{
		Names:   []string{"sql_mode"},
		Default: value.String("STRICT_TRANS_TABLES,ERROR_FOR_DIVISION_BY_ZERO,NO_AUTO_CREATE_USER,NO_ENGINE_SUBSTITUTION"),
		Parse:   parseSQLMode,
		Apply: func(s *settings, v value.Value) {
			given := strings.Split(v.Str(), ",")
			s.Mode &^= 1<<collationShift - 1
			for _, mode := range sqlModes {
				if slices.Contains(given, mode.name) {
					s.Mode |= mode.bit
				}
			}
			s.Statement.StrictWrites, s.Statement.FullGroupBy = strings.Contains(v.Str(), "STRICT_"), s.Mode&fullGroupBy != 0
			s.Statement.ZeroIsValue = slices.Contains(given, "NO_AUTO_VALUE_ON_ZERO")
		},
	}
}
