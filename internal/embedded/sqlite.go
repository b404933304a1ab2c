package embedded

import (
	"database/sql"
	"database/sql/driver"
	"fmt"
	"strings"
	"time"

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
		return "BEGIN", ""
	},
	snapshot: sql.LevelSerializable,
	prepare:  (*session.Session).Prepare,
	argument: func(arg any, _ *value.Type, _ *time.Location) (value.Value, error) {
		if t, ok := arg.(time.Time); ok {
			return value.String(t.Format("2006-01-02 15:04:05.999999999-07:00")), nil
		}
		return plainArgument(arg)
	},
	value:    func(v value.Value, t *value.Type, _ *time.Location) driver.Value { return plainValue(v, t) },
	typeName: func(t value.Type) string { return strings.ToUpper(t.Name) },
	result: func(_ *session.Session, r session.Result) driver.Result {
		return result{int64(r.InsertID), int64(r.Affected)}
	},
	word: func(r *sqlerr.Report) string { return fmt.Sprintf("%s (%d)", r.Message, r.Code) },
}
