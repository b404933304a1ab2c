package embedded

import (
	"database/sql/driver"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/isola/isola/internal/session"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// mariadb follows go-sql-driver/mysql with parseTime, its location being the session's time zone.
var mariadb = manner{
	begin: func(_ *session.Session, level string, readOnly bool) (begin, _ string) {
		if begin = "START TRANSACTION"; readOnly {
			begin += " READ ONLY"
		}
		if level != "" {
			begin = "SET TRANSACTION ISOLATION LEVEL " + level + "; " + begin
		}
		return begin, ""
	},
	prepare:  (*session.Session).Prepare,
	argument: mariadbArgument,
	value:    mariadbValue,
	typeName: mariadbTypeName,
	result: func(_ *session.Session, r session.Result) driver.Result {
		return result{int64(r.InsertID), int64(r.Affected)}
	},
	word: func(r *sqlerr.Report) string { return fmt.Sprintf("Error %d (%s): %s", r.Code, r.State, r.Message) },
}

func mariadbArgument(arg any, _ *value.Type, zone *time.Location) (value.Value, error) {
	switch arg := arg.(type) {
	case float64:
		if math.IsNaN(arg) || math.IsInf(arg, 0) {
			return value.Null, sqlerr.BadArguments.New("EXECUTE: a number is not finite")
		}
	case time.Time:
		var c value.Civil // the zero time is the zero date
		if !arg.IsZero() {
			c = value.CivilOf(arg.In(zone))
		}
		if !c.Valid() {
			return value.Null, sqlerr.BadArguments.New("EXECUTE: a year is out of range")
		}
		return value.DateTime(c, min(c.Micro, 1)*value.MaxTimeScale), nil
	}
	return plainArgument(arg)
}

func mariadbValue(v value.Value, t *value.Type, zone *time.Location) driver.Value {
	switch v.Kind() {
	case value.KindDecimal:
		return t.Shown(v).String()
	case value.KindUint:
		if t.Name == value.NameBit {
			return []byte(t.Shown(v).Str())
		} else if t.Size == 8 {
			return v.Uint()
		}
		return v.Int()
	case value.KindDate, value.KindDateTime:
		if c := v.Civil(); c.OnCalendar() {
			return c.In(zone)
		} else if c == (value.Civil{}) {
			return time.Time{}
		}
	}
	return plainValue(v, t)
}

var mariadbIntegers = [...]string{1: "TINYINT", 2: "SMALLINT", 3: "MEDIUMINT", 4: "INT", 8: "BIGINT"}

func mariadbTypeName(t value.Type) string {
	either := func(first bool, a, b string) string {
		if first {
			return a
		}
		return b
	}
	switch t.Name {
	case value.NameEnum, value.NameSet, value.NameBit, value.NameYear:
		return strings.ToUpper(t.Name)
	}
	switch t.Kind {
	case value.KindNull:
		return "NULL"
	case value.KindInt:
		return mariadbIntegers[t.Size]
	case value.KindUint:
		return "UNSIGNED " + mariadbIntegers[t.Size]
	case value.KindDecimal:
		return "DECIMAL"
	case value.KindFloat:
		return either(t.Size == 4, "FLOAT", "DOUBLE")
	case value.KindDate:
		return "DATE"
	case value.KindTime:
		return "TIME"
	case value.KindDateTime:
		return either(t.Zoned, "TIMESTAMP", "DATETIME")
	}
	if t.Large {
		return either(t.IsBinary(), "BLOB", "TEXT")
	}
	return either(t.Fixed || t.Collation == value.ByUUID, "", "VAR") + either(t.IsBinary(), "BINARY", "CHAR")
}
