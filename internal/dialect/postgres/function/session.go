package function

import (
	"math"
	"slices"
	"time"

	"github.com/isola/isola/internal/dialect"
	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/dialect/postgres/failure"
	"github.com/isola/isola/internal/dialect/postgres/system"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

var sessionFunctions = []builtin{
	{"version() text", func(c call) (value.Value, error) { return text(c.Version) }},
	{"current_database current_catalog() name", func(c call) (value.Value, error) { return text(c.host.Info().Database) }},
	{"current_user current_role user() name", func(c call) (value.Value, error) { return text(c.currentRole()) }},
	{"session_user() name", func(c call) (value.Value, error) { return text(c.host.Info().Account.User) }},
	{"current_schema() name", func(c call) (value.Value, error) {
		if schemas := c.host.Schemas(); len(schemas) > 0 {
			return text(schemas[0])
		}
		return value.Null, nil
	}},
	{"current_schemas(bool) _name", func(c call) (value.Value, error) {
		var schemas []value.Value
		if c.args[0].IsTrue() {
			schemas = append(schemas, value.String(system.Schema))
		}
		for _, schema := range c.host.Schemas() {
			schemas = append(schemas, value.String(schema))
		}
		return datum.Array(schemas), nil
	}},
	{"pg_is_in_recovery() bool", func(call) (value.Value, error) { return value.Bool(false), nil }},
	{"pg_postmaster_start_time() timestamptz", func(c call) (value.Value, error) { return datum.Moment(c.host.Info().Started.UTC()) }},

	{"current_setting(text,?bool) text", func(c call) (value.Value, error) {
		s, err := c.Setting(c.text(0))
		if err != nil && len(c.args) > 1 && c.args[1].IsTrue() {
			return value.Null, nil
		}
		return value.String(s), err
	}},

	{"nextval(regclass) int8!", func(c call) (value.Value, error) { return bigint(c.host.NextValue(c.relation(c.text(0)))) }},
	{"currval(regclass) int8!", func(c call) (value.Value, error) { return bigint(c.host.CurrentValue(c.relation(c.text(0)))) }},
	{"lastval() int8!", func(c call) (value.Value, error) { return bigint(c.host.LastValue()) }},
	{"setval(regclass,int8,?bool) int8!", func(c call) (value.Value, error) {
		return c.args[1], c.host.SetValue(c.relation(c.text(0)), c.args[1].Int(), len(c.args) < 3 || c.args[2].IsTrue())
	}},
	{"pg_get_serial_sequence(text,text) text", serialSequence},

	{"pg_sleep(float8) void!", func(c call) (value.Value, error) {
		return void, c.host.Sleep(time.Duration(min(max(c.float(0), 0), math.MaxInt32) * float64(time.Second)))
	}},
	{"pg_backend_pid() int4", func(c call) (value.Value, error) { return value.Int(int64(c.host.Info().ID)), nil }},
	{"txid_current() int8!", transactionID},
	{"pg_current_xact_id() xid8!", transactionID},
	{"pg_cancel_backend(int4) bool!", signal(false)},
	{"pg_terminate_backend(int4) bool!", signal(true)},
	{"pg_blocking_pids(int4) _int4!", blockers(false)},
	{"pg_safe_snapshot_blocking_pids(int4) _int4!", blockers(true)},
	{"pg_isolation_test_session_is_blocked(int4,_int4) bool!", func(c call) (value.Value, error) {
		among := c.elements(1)
		return value.Bool(slices.ContainsFunc(c.host.Blockers(c.args[0].Uint()), func(id uint64) bool {
			return slices.Contains(among, value.Int(int64(id)))
		})), nil
	}},
}

var void = value.String("")

func transactionID(c call) (value.Value, error) { return value.Int(c.host.TransactionID()), nil }

func bigint(n int64, err error) (value.Value, error) { return value.Int(n), err }

// setConfig takes a NULL value as the variable's default.
func (l *Library) setConfig(args []expr.Expr) expr.Expr {
	args = append(expr.ConvertAll(l.Convert, args[:2], datum.Text), l.Convert(args[2], datum.Bool))
	values := make([]value.Value, len(args))
	return expr.Expr{Type: datum.Text, Volatile: true, Eval: func() (value.Value, error) {
		if err := expr.EvalAll(args, values); err != nil {
			return value.Null, err
		}
		if err := l.host.Assign(values[0].Str(), values[1], values[2].IsTrue()); err != nil {
			return value.Null, err
		}
		s, err := l.Setting(values[0].Str())
		return value.String(s), err
	}}
}

func signal(terminate bool) body {
	return func(c call) (value.Value, error) {
		found, err := c.host.Signal(c.args[0].Uint(), terminate)
		if !found && err == nil {
			c.state.Record(expr.Caution, failure.New("01000", "PID %d is not a PostgreSQL backend process", c.int(0)))
		}
		return value.Bool(found), err
	}
}

// blockers lists those that keep a session from a safe snapshot, or else from a lock.
func blockers(ofSnapshot bool) body {
	return func(c call) (value.Value, error) {
		session := c.args[0].Uint()
		var ids []value.Value
		if slices.ContainsFunc(c.host.Sessions(), func(a dialect.Activity) bool { return a.ID == session && system.AwaitsSnapshot(a) }) == ofSnapshot {
			for _, id := range c.host.Blockers(session) {
				ids = append(ids, value.Uint(id))
			}
		}
		return datum.Array(ids), nil
	}
}

func advisoryFunctions() []builtin {
	all := []builtin{{"pg_advisory_unlock_all() void!", func(c call) (value.Value, error) {
		c.host.UnadviseAll()
		return void, nil
	}}}
	for _, key := range []string{"(int8) ", "(int4,int4) "} {
		for suffix, shared := range map[string]bool{"": false, "_shared": true} {
			for scope, transaction := range map[string]bool{"": false, "_xact": true} {
				name := "advisory" + scope + "_lock" + suffix + key
				all = append(all,
					builtin{"pg_" + name + "void!", advise(dialect.AdvisoryLock{Shared: shared, Transaction: transaction})},
					builtin{"pg_try_" + name + "bool!", advise(dialect.AdvisoryLock{Shared: shared, Transaction: transaction, Try: true})})
			}
			all = append(all, builtin{"pg_advisory_unlock" + suffix + key + "bool!", unadvise(shared)})
		}
	}
	return all
}

// advisoryKey keeps apart each database's locks, and those named by one number and by two.
func (c call) advisoryKey() string {
	key := c.host.Info().Database + "\x00" + c.args[0].String()
	if len(c.args) > 1 {
		key += "," + c.args[1].String()
	}
	return key
}

func advise(kind dialect.AdvisoryLock) body {
	return func(c call) (value.Value, error) {
		request := kind
		request.Key = c.advisoryKey()
		held, err := c.host.Advise(request)
		if request.Try {
			return value.Bool(held), err
		}
		return void, err
	}
}

func unadvise(shared bool) body {
	mode := "ExclusiveLock"
	if shared {
		mode = "ShareLock"
	}
	return func(c call) (value.Value, error) {
		held := c.host.Unadvise(dialect.AdvisoryLock{Key: c.advisoryKey(), Shared: shared})
		if !held {
			c.state.Record(expr.Caution, failure.New("01000", "you don't own a lock of type %s", mode))
		}
		return value.Bool(held), nil
	}
}
