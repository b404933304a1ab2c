package embedded

import (
	"database/sql"
	"database/sql/driver"
	"fmt"
	"strings"
	"time"

	"github.com/isola/isola/internal/dialect/sqlite/datum"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/session"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// sqlite follows what mattn/go-sqlite3 and modernc.org/sqlite agree on. Every transaction is
// serializable, which gives whatever level is asked for.
var sqlite = manner{
	ownParameters: true,
	begin: func(s *session.Session, _ string, readOnly bool) (begin, restore string) {
		if readOnly && !s.Settings().ReadOnly {
			return "BEGIN; PRAGMA query_only = ON", "PRAGMA query_only = OFF"
		}
		return sqliteBegins[s.Settings().BeginLock], ""
	},
	snapshot: sql.LevelSerializable,
	prepare:  (*session.Session).Prepare,
	argument: sqliteArgument,
	value:    sqliteValue,
	typeName: func(t value.Type) string { return strings.ToUpper(t.Name) },
	result: func(_ *session.Session, r session.Result) driver.Result {
		return result{int64(r.InsertID), int64(r.Affected)}
	},
	word: func(r *sqlerr.Report) string { return fmt.Sprintf("%s (%d)", r.Message, r.Code) },
}

var sqliteBegins = [...]string{isolation.NoAccess: "BEGIN", isolation.WriteAccess: "BEGIN IMMEDIATE", isolation.SoleAccess: "BEGIN EXCLUSIVE"}

// sqliteTimes are the layouts in which a time is read. It is written in the first.
var sqliteTimes = []string{
	"2006-01-02 15:04:05.999999999-07:00", time.RFC3339Nano, time.DateTime, "2006-01-02 15:04:05Z07:00",
	"2006-01-02T15:04:05", "2006-01-02 15:04", "2006-01-02T15:04", time.DateOnly,
}

func sqliteArgument(arg any, _ *value.Type, _ *time.Location) (value.Value, error) {
	switch arg := arg.(type) {
	case time.Time:
		return value.String(arg.Format(sqliteTimes[0])), nil
	case []byte:
		return value.Blob(string(arg)), nil
	case float64:
		return datum.Float(arg), nil
	}
	v, err := plainArgument(arg)
	if v.Kind() == value.KindUint {
		err = sqlerr.NotSupported.New("an integer above 9223372036854775807")
	}
	return v, err
}

func sqliteValue(v value.Value, t *value.Type, _ *time.Location) driver.Value {
	if v.IsBlob() {
		return []byte(v.Str())
	}
	if v.Kind() == value.KindString && (t.Name == "DATE" || t.Name == "DATETIME" || t.Name == "TIMESTAMP") {
		for _, layout := range sqliteTimes {
			if at, err := time.Parse(layout, v.Str()); err == nil {
				return at
			}
		}
	}
	return plainValue(v, t)
}
