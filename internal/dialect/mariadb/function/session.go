package function

import (
	"errors"
	"time"

	"github.com/isola/isola/internal/dialect"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

var (
	database = about(Text, func(i *dialect.Info) value.Value {
		if i.Database == "" {
			return value.Null
		}
		return value.String(i.Database)
	})
	user = about(Text, func(i *dialect.Info) value.Value { return value.String(i.Account.User + "@" + i.Host) })
)

var sessionFunctions = map[string]builtin{
	"database": database, "schema": database,
	"user": user, "session_user": user, "system_user": user,
	"current_user":  about(Text, func(i *dialect.Info) value.Value { return value.String(i.Account.User + "@" + i.Account.Host) }),
	"connection_id": about(value.TypeUint, func(i *dialect.Info) value.Value { return value.Uint(i.ID) }),
	"row_count":     about(value.TypeInt, func(i *dialect.Info) value.Value { return value.Int(i.RowCount) }),
	"found_rows":    about(value.TypeInt, func(i *dialect.Info) value.Value { return value.Int(int64(i.FoundRows)) }),
	"version":       {0, 0, func(l *Library, _ []expr.Expr) expr.Expr { return expr.Constant(value.String(l.Version), Text) }},

	"last_insert_id": {0, 1, lastInsertID},
	"sleep": {1, 1, func(l *Library, args []expr.Expr) expr.Expr {
		return volatile(expr.Map(l.Convert(args[0], value.TypeFloat), value.TypeBool, func(v value.Value) (value.Value, error) {
			return value.Int(0), l.host.Sleep(Seconds(v))
		}))
	}},

	"get_lock": {2, 2, getLock},
	"release_lock": onLock(func(l *Library, name string) value.Value {
		if l.host.UnlockName(name) {
			return value.Int(1)
		} else if _, held := l.host.NameHolder(name); held {
			return value.Int(0)
		}
		return value.Null
	}),
	"is_free_lock": onLock(func(l *Library, name string) value.Value {
		_, held := l.host.NameHolder(name)
		return value.Bool(!held)
	}),
	"is_used_lock": onLock(func(l *Library, name string) value.Value {
		if id, held := l.host.NameHolder(name); held {
			return value.Int(int64(id))
		}
		return value.Null
	}),
	"release_all_locks": {0, 0, func(l *Library, _ []expr.Expr) expr.Expr {
		return volatile(computed(value.TypeInt, func() value.Value { return value.Int(int64(l.host.UnlockNames())) }))
	}},
}

// Seconds returns a number of seconds as a duration from zero to ten years.
func Seconds(v value.Value) time.Duration {
	return time.Duration(max(0, min(v.Float(), 10*365*24*3600)) * float64(time.Second))
}

func about(t value.Type, f func(*dialect.Info) value.Value) builtin {
	return builtin{0, 0, func(l *Library, _ []expr.Expr) expr.Expr {
		return computed(t, func() value.Value { return f(l.host.Info()) })
	}}
}

func lastInsertID(l *Library, args []expr.Expr) expr.Expr {
	info := l.host.Info()
	if len(args) == 0 {
		return computed(value.TypeUint, func() value.Value { return value.Uint(info.LastInsertID) })
	}
	return volatile(expr.Map(l.Convert(args[0], value.TypeUint), value.TypeUint, exact(func(v value.Value) value.Value {
		info.LastInsertID, info.InsertIDSet = v.Uint(), true
		return value.Uint(v.Uint())
	})))
}

const maxLockName = 192

// lockName gives NULL for an empty name.
func (l *Library) lockName(e expr.Expr) expr.Expr {
	return expr.Map(l.Convert(e, Text), Text, func(v value.Value) (value.Value, error) {
		switch {
		case len(v.Str()) > maxLockName:
			return value.Null, sqlerr.NameTooLong.New(v.Str())
		case v.Str() == "":
			return value.Null, nil
		}
		return v, nil
	})
}

func onLock(f func(l *Library, name string) value.Value) builtin {
	return builtin{1, 1, func(l *Library, args []expr.Expr) expr.Expr {
		return volatile(expr.Map(l.lockName(args[0]), value.TypeInt, exact(func(name value.Value) value.Value { return f(l, name.Str()) })))
	}}
}

func getLock(l *Library, args []expr.Expr) expr.Expr {
	return volatile(expr.Map2(l.lockName(args[0]), l.Convert(args[1], value.TypeFloat), value.TypeInt, func(name, timeout value.Value) (value.Value, error) {
		if timeout.Sign() < 0 {
			return value.Null, nil
		}
		switch err := l.host.LockName(name.Str(), Seconds(timeout)); {
		case errors.Is(err, sqlerr.LockTimeout):
			return value.Int(0), nil
		case errors.Is(err, sqlerr.Interrupted):
			return value.Null, nil
		default:
			return value.Int(1), err
		}
	}))
}
