package postgres

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect"
	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/dialect/postgres/failure"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/value"
)

type settings = dialect.Settings

// Every variable is stored as the string that SHOW gives.
var variables = func() []*dialect.Variable {
	all := slices.Concat(characteristics(), ineffective(), []*dialect.Variable{
		timeout("lock_timeout", func(s *settings, d time.Duration) {
			d = cmp.Or(d, math.MaxInt64)
			s.Locking.RowLockTimeout, s.Locking.ObjectLockTimeout = d, d
		}),
		timeout("statement_timeout", func(s *settings, d time.Duration) { s.StatementTimeout = d }),
		timeout("idle_in_transaction_session_timeout", func(s *settings, d time.Duration) { s.IdleInTransactionTimeout = d }),
		timeout("idle_session_timeout", func(s *settings, d time.Duration) { s.IdleTimeout = d }),
		maxConnections(),
		reported(timeZone()),
		reported(text("application_name", "")),
		reported(searchPath()),
		skipRoutines(),

		reported(only("client_encoding", "UTF8", "UTF-8", "unicode", "SQL_ASCII")),
		reported(only("DateStyle", "ISO, MDY", "ISO", "ISO,MDY", "MDY")),
		reported(only("IntervalStyle", "postgres")),
		reported(only("standard_conforming_strings", "on", "true")),
		only("bytea_output", "hex"),
		only("transaction_timeout", "0"),
		role(),
		only("session_replication_role", "origin"),

		reported(fact("server_version", Version)), fact("server_version_num", "180000"),
		reported(fact("server_encoding", "UTF8")), reported(fact("integer_datetimes", "on")), reported(fact("in_hot_standby", "off")),
		fact("max_identifier_length", "63"), fact("max_index_keys", "32"), fact("max_prepared_transactions", "0"),
		reported(computed("session_authorization", func(h dialect.Host) string { return h.Info().Account.User })),
		reported(computed("is_superuser", func(h dialect.Host) string {
			account := h.Account()
			return onOff(account != nil && account.On(catalog.Name{})&catalog.Super != 0)
		})),
	})
	slices.SortFunc(all, func(a, b *dialect.Variable) int {
		return strings.Compare(strings.ToLower(a.Names[0]), strings.ToLower(b.Names[0]))
	})
	return all
}()

// characteristics returns each of a transaction's twice: as the open one's, and as the default.
func characteristics() (all []*dialect.Variable) {
	var levels []string
	for level := range isolation.LevelNames {
		levels = append(levels, strings.ToLower(isolation.Level(level).SQL()))
	}
	add := func(v *dialect.Variable, apply func(*settings, string), read func(dialect.Characteristics) string) {
		v.Apply = func(s *settings, v value.Value) { apply(s, v.Str()) }
		standing := *v
		standing.Names, standing.Reported = []string{"default_" + v.Names[0]}, v.Names[0] == "transaction_read_only"
		v.OfTransaction, v.Read = true, func(c dialect.Characteristics) value.Value { return value.String(read(c)) }
		all = append(all, v, &standing)
	}
	add(choice("transaction_isolation", levels[isolation.ReadCommitted], levels...),
		func(s *settings, v string) { s.Level = isolation.Level(slices.Index(levels, v)) },
		func(c dialect.Characteristics) string { return levels[c.Level] })
	add(toggle("transaction_read_only", false),
		func(s *settings, v string) { s.ReadOnly = v == "on" },
		func(c dialect.Characteristics) string { return onOff(c.ReadOnly) })
	add(toggle("transaction_deferrable", false),
		func(s *settings, v string) { s.Deferrable = v == "on" },
		func(c dialect.Characteristics) string { return onOff(c.Deferrable) })
	return all
}

// ineffective returns the variables that are kept and shown, and change nothing.
func ineffective() []*dialect.Variable {
	all := []*dialect.Variable{
		milliseconds("deadlock_timeout", "1s", 1),
		choice("client_min_messages", "notice", "debug5", "debug4", "debug3", "debug2", "debug1", "log", "notice", "warning", "error"),
		choice("plan_cache_mode", "auto", "auto", "force_generic_plan", "force_custom_plan"),
	}
	for name := range strings.FieldsSeq(`jit geqo row_security check_function_bodies synchronize_seqscans escape_string_warning
		enable_seqscan enable_indexscan enable_indexonlyscan enable_bitmapscan enable_tidscan enable_sort enable_incremental_sort
		enable_hashagg enable_hashjoin enable_mergejoin enable_nestloop enable_material enable_memoize enable_gathermerge
		enable_parallel_append enable_parallel_hash enable_partition_pruning parallel_leader_participation`) {
		all = append(all, toggle(name, true))
	}
	for pair := range strings.FieldsSeq(`seq_page_cost=1 random_page_cost=4 cpu_tuple_cost=0.01 cpu_index_tuple_cost=0.005
		cpu_operator_cost=0.0025 parallel_setup_cost=1000 parallel_tuple_cost=0.1 min_parallel_table_scan_size=8MB
		min_parallel_index_scan_size=512kB max_parallel_workers_per_gather=2 debug_parallel_query=off effective_cache_size=4GB
		work_mem=4MB maintenance_work_mem=64MB temp_buffers=8MB join_collapse_limit=8 from_collapse_limit=8 default_statistics_target=100
		synchronous_commit=on extra_float_digits=1 default_tablespace= default_table_access_method=heap xmloption=content
		log_statement=none log_min_duration_statement=-1 log_lock_waits=off lc_messages=C`) {
		name, initial, _ := strings.Cut(pair, "=")
		all = append(all, text(name, initial))
	}
	return all
}

const maxMessage = 1 << 30

// maxConnections also puts into effect what PostgreSQL has no variable for.
func maxConnections() *dialect.Variable {
	v := variable("max_connections", "1024", func(name, s string) (string, error) {
		if n, err := strconv.Atoi(s); err != nil || n < 1 {
			return s, invalid(name, s)
		}
		return s, nil
	})
	v.AtStartOnly, v.Apply = true, func(s *settings, v value.Value) {
		s.MaxSessions, _ = strconv.Atoi(v.Str())
		s.MaxMessage, s.Autocommit = maxMessage, true
		s.Statement.FullGroupBy, s.Statement.ForeignKeyChecks = true, true
	}
	return v
}

func timeZone() *dialect.Variable {
	v := variable("TimeZone", "UTC", func(_, s string) (string, error) {
		if zone, ok := zoneOf(s); !ok {
			return s, invalid("TimeZone", s)
		} else if zone == time.UTC {
			return "UTC", nil
		}
		return s, nil
	})
	v.Apply = func(s *settings, v value.Value) { s.Statement.Zone, _ = zoneOf(v.Str()) }
	return v
}

// zoneOf takes a bare number as hours east of Greenwich.
func zoneOf(s string) (*time.Location, bool) {
	if hours, err := strconv.ParseFloat(s, 64); err == nil {
		return time.FixedZone(s, int(hours*3600)), math.Abs(hours) < 16
	}
	return datum.PosixZone(s)
}

func role() *dialect.Variable {
	v := text("role", "none")
	v.Apply = func(s *settings, v value.Value) {
		if s.Role = v.Str(); s.Role == "none" {
			s.Role = ""
		}
	}
	return v
}

func searchPath() *dialect.Variable {
	v := text("search_path", `"$user", public`)
	v.Apply = func(s *settings, v value.Value) { s.SearchPath = datum.SplitNames(v.Str()) }
	return v
}

func skipRoutines() *dialect.Variable {
	v := toggle("isola_skip_routines", false)
	v.Apply = func(s *settings, v value.Value) { s.SkipRoutines = v.Str() == "on" }
	return v
}

// Variables implements dialect.Dialect.
func (Dialect) Variables() []*dialect.Variable { return variables }

// maxCustom bounds the names that applications may make up, which last as long as the process.
const maxCustom = 10000

var (
	byName = func() map[string]*dialect.Variable {
		index := map[string]*dialect.Variable{}
		for _, v := range variables {
			index[strings.ToLower(v.Names[0])] = v
		}
		return index
	}()

	customMu sync.Mutex
	custom   = map[string]*dialect.Variable{}
)

// Variable implements dialect.Dialect. Any name with a dot is a variable, which is NULL until it is set.
func (Dialect) Variable(name string) (*dialect.Variable, error) {
	key := strings.ToLower(name)
	if v := byName[key]; v != nil {
		return v, nil
	} else if !strings.Contains(key, ".") || len(key) > 255 {
		return nil, unknownVariable(name)
	}
	customMu.Lock()
	defer customMu.Unlock()
	if custom[key] == nil {
		if len(custom) == maxCustom {
			return nil, failure.New("54000", "too many custom configuration parameters")
		}
		custom[key] = text(strings.Clone(key), "")
		custom[key].Default = value.Null
	}
	return custom[key], nil
}

func unknownVariable(name string) error {
	return failure.New("42704", `unrecognized configuration parameter "%s"`, name)
}
