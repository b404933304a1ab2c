package embedded

import (
	"database/sql"
	"math"
	"reflect"
	"time"

	"github.com/isola/isola/internal/value"
)

// ColumnTypeDatabaseTypeName implements driver.RowsColumnTypeDatabaseTypeName.
func (r *rows) ColumnTypeDatabaseTypeName(i int) string {
	return r.conn.manner.typeName(r.columns[i].Type)
}

// ColumnTypeNullable implements driver.RowsColumnTypeNullable.
func (r *rows) ColumnTypeNullable(i int) (nullable, ok bool) { return !r.columns[i].NotNull, true }

// ColumnTypeLength implements driver.RowsColumnTypeLength.
func (r *rows) ColumnTypeLength(i int) (length int64, ok bool) {
	switch t := r.columns[i].Type; {
	case t.Kind != value.KindString:
		return 0, false
	case t.Length == 0:
		return math.MaxInt64, true
	default:
		return int64(t.Length), true
	}
}

// ColumnTypePrecisionScale implements driver.RowsColumnTypePrecisionScale.
func (r *rows) ColumnTypePrecisionScale(i int) (precision, scale int64, ok bool) {
	if t := r.columns[i].Type; t.Kind == value.KindDecimal && t.Scale != value.AnyScale {
		return int64(t.Length), int64(t.Scale), true
	}
	return 0, 0, false
}

var nullableTypes = map[reflect.Type]reflect.Type{
	reflect.TypeFor[bool]():      reflect.TypeFor[sql.NullBool](),
	reflect.TypeFor[int64]():     reflect.TypeFor[sql.NullInt64](),
	reflect.TypeFor[uint64]():    reflect.TypeFor[sql.Null[uint64]](),
	reflect.TypeFor[float64]():   reflect.TypeFor[sql.NullFloat64](),
	reflect.TypeFor[string]():    reflect.TypeFor[sql.NullString](),
	reflect.TypeFor[time.Time](): reflect.TypeFor[sql.NullTime](),
	reflect.TypeFor[[]byte]():    reflect.TypeFor[[]byte](),
}

// strictSamples has a value for each affinity whose columns hold only one kind.
var strictSamples = [...]value.Value{
	value.BlobAffinity: value.Blob(""), value.TextAffinity: value.String(""), value.IntegerAffinity: value.Int(0), value.RealAffinity: value.Float(0),
}

// ColumnTypeScanType returns a type that can take every value of the column, NULL included.
func (r *rows) ColumnTypeScanType(i int) reflect.Type {
	c := &r.columns[i]
	sample := c.Type
	sample.Scale = max(sample.Scale, 0)
	zero := sample.Zero()
	if c.Type.Kind == value.KindAny {
		zero = strictSamples[c.Type.Affinity]
	}
	if zero.IsNull() || c.Type.Kind == value.KindAny && c.Source == nil {
		return reflect.TypeFor[any]()
	}
	plain := reflect.TypeOf(r.conn.manner.value(zero, &c.Type, r.zone))
	if c.NotNull {
		return plain
	}
	return nullableTypes[plain]
}
