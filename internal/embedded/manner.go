package embedded

import (
	"database/sql"
	"database/sql/driver"
	"math"
	"strconv"
	"time"

	"github.com/isola/isola/internal/session"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// A manner is how an engine's usual driver presents it.
type manner struct {
	// ownParameters is set if a data source's parameters are no variables, and the session checks them.
	ownParameters bool
	// begin returns the text that begins a transaction at a level, which is empty for the default,
	// and any text to run after the transaction.
	begin func(s *session.Session, level string, readOnly bool) (begin, restore string)
	// snapshot is the level, if any, that gives sql.LevelSnapshot.
	snapshot sql.IsolationLevel
	prepare  func(*session.Session, string) (*session.Statement, error)
	// argument converts what simplify has returned, and value a column's value; neither gets NULL.
	// The type wanted is nil unless prepare has found it. The zone is the session's.
	argument func(arg any, wanted *value.Type, zone *time.Location) (value.Value, error)
	value    func(v value.Value, t *value.Type, zone *time.Location) driver.Value
	typeName func(value.Type) string
	result   func(*session.Session, session.Result) driver.Result
	word     func(*sqlerr.Report) string
}

var manners = map[string]*manner{"mariadb": &mariadb, "postgres": &postgres, "sqlite": &sqlite}

// plainArgument converts the arguments on which the engines agree.
func plainArgument(arg any) (value.Value, error) {
	switch arg := arg.(type) {
	case int:
		return value.Int(int64(arg)), nil
	case int64:
		return value.Int(arg), nil
	case time.Duration:
		return value.Int(int64(arg)), nil
	case uint64:
		if arg > math.MaxInt64 {
			return value.Uint(arg), nil
		}
		return value.Int(int64(arg)), nil
	case float64:
		return value.Float(arg), nil
	case bool:
		return value.Bool(arg), nil
	case string:
		return value.String(arg), nil
	case []byte:
		return value.String(string(arg)), nil
	}
	return value.Null, sqlerr.NotSupported.New("a slice as this argument")
}

// plainValue converts the values on which the engines agree.
func plainValue(v value.Value, t *value.Type) driver.Value {
	switch v.Kind() {
	case value.KindInt:
		return v.Int()
	case value.KindFloat:
		if t.Size == 4 { // 0.1 is to come back as 0.1, and not as 0.10000000149
			f, _ := strconv.ParseFloat(strconv.FormatFloat(v.Float(), 'e', -1, 32), 64)
			return f
		}
		return v.Float()
	case value.KindString:
		if t.IsBinary() {
			return []byte(v.Str())
		}
		return v.Str()
	}
	return v.String()
}
