package postgres

import (
	"cmp"
	"encoding/binary"
	"math"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/isola/isola/internal/dialect"
	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/dialect/postgres/failure"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// epoch is what the binary forms of dates and timestamps count from, in microseconds since 1970.
const epoch = 946_684_800_000_000

// jsonbVersion comes before the text of a jsonb, in its binary form.
const jsonbVersion = 1

// endless returns the number that stands for an infinite date or timestamp, or 0 for a finite one.
func endless(v value.Value, greatest int64) int64 {
	return [...]int64{-greatest - 1, 0, greatest}[datum.Infinite(v)+1]
}

// A field is a column or a parameter: its type, and the format of its values.
type field struct {
	value.Type
	oid    uint32
	binary bool
}

func newField(t value.Type, isBinary bool) field { return field{t, datum.OID(t), isBinary} }

func appendFields(fields []field, columns []expr.Column, f formats) []field {
	for i := range columns {
		fields = append(fields, newField(columns[i].Type, f.isBinary(i)))
	}
	return fields
}

// size is the length of the type's values, or -1 if that varies.
func (f *field) size() int {
	switch f.oid {
	case pgtype.BoolOID, pgtype.QCharOID:
		return 1
	case pgtype.Int2OID:
		return 2
	case pgtype.Int4OID, pgtype.Float4OID, pgtype.DateOID, pgtype.OIDOID:
		return 4
	case pgtype.Int8OID, pgtype.Float8OID, pgtype.TimeOID, pgtype.TimestampOID, pgtype.TimestamptzOID:
		return 8
	case pgtype.TimetzOID:
		return 12
	case pgtype.UUIDOID, pgtype.IntervalOID:
		return 16
	}
	return -1
}

func (f *field) modifier() int { return datum.Modifier(f.Type) }

// A codec converts values that are not NULL to and from both formats.
type codec struct {
	settings func() *dialect.Settings
	types    *pgtype.Map // made at first need
}

func (c *codec) zone() *time.Location { return c.settings().Statement.Zone }

func (c *codec) encode(b []byte, v value.Value, f *field) ([]byte, error) {
	if !f.binary {
		return datum.AppendText(b, v, f.Type, c.zone()), nil
	}
	n := v.Int()
	switch f.oid {
	case pgtype.BoolOID, pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID, pgtype.OIDOID, pgtype.TimeOID:
	case pgtype.Float4OID:
		n = int64(math.Float32bits(float32(v.Float())))
	case pgtype.Float8OID:
		n = int64(math.Float64bits(v.Float()))
	case pgtype.TimestampOID, pgtype.TimestamptzOID:
		n = cmp.Or(endless(v, math.MaxInt64), v.Civil().In(time.UTC).UnixMicro()-epoch)
	case pgtype.DateOID:
		n = cmp.Or(endless(v, math.MaxInt32), (v.Civil().In(time.UTC).UnixMicro()-epoch)/value.MicrosPerDay)
	case pgtype.JSONBOID:
		return append(append(b, jsonbVersion), v.Str()...), nil
	case pgtype.TimetzOID:
		at := datum.ClockOf(v)
		_, east := at.Zone()
		return binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint64(b, uint64(value.CivilOf(at).Clock().Microseconds())), uint32(-east)), nil
	case pgtype.ByteaOID:
		return append(b, v.Str()...), nil
	case pgtype.IntervalOID:
		i := v.Interval()
		return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(b, uint64(i.Micros)), uint64(i.Days)<<32|uint64(uint32(i.Months))), nil
	default:
		if datum.IsArray(f.Type) {
			return c.encodeArray(b, v, f.Type)
		} else if f.isText() {
			return datum.AppendText(b, v, f.Type, nil), nil
		}
		return c.convert(b, datum.AppendText(nil, v, f.Type, nil), f, pgtype.TextFormatCode, pgtype.BinaryFormatCode)
	}
	return binary.BigEndian.AppendUint64(b, uint64(n)<<(64-8*f.size()))[:len(b)+f.size()], nil
}

// isText reports whether the type's binary form is its text.
func (f *field) isText() bool {
	switch f.oid {
	case pgtype.TextOID, pgtype.VarcharOID, pgtype.BPCharOID, pgtype.NameOID, pgtype.QCharOID, pgtype.UnknownOID, pgtype.JSONOID:
		return true
	}
	return f.Type == datum.Void || f.Type == datum.NodeTree || datum.IsEnum(f.Type)
}

var errBadBinary = failure.New("22P03", "incorrect binary data format")

func (c *codec) decode(b []byte, f field) (value.Value, error) {
	size := f.size()
	switch {
	case !f.binary || f.isText():
		return datum.ParseText(string(b), f.Type, c.zone())
	case datum.IsArray(f.Type):
		return c.decodeArray(b, f.Type)
	case size > len(b):
		return value.Null, violation("insufficient data left in message")
	case size > 0 && size < len(b):
		return value.Null, errBadBinary
	}
	signed := func(b []byte) int64 { return int64(bigEndian(b)) << (64 - 8*len(b)) >> (64 - 8*len(b)) }
	switch f.oid {
	case pgtype.BoolOID:
		return value.Bool(b[0] != 0), nil
	case pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID:
		return value.Int(signed(b)), nil
	case pgtype.Float4OID:
		return value.Float32(math.Float32frombits(uint32(bigEndian(b)))), nil
	case pgtype.Float8OID:
		return value.Float(math.Float64frombits(bigEndian(b))), nil
	case pgtype.TimestampOID, pgtype.TimestamptzOID:
		if n := signed(b); n == math.MaxInt64 || n == math.MinInt64 {
			return datum.Infinity(cmp.Compare(n, 0), f.Type), nil
		}
		return datum.Moment(time.UnixMicro(signed(b)).Add(epoch * time.Microsecond).UTC())
	case pgtype.JSONBOID:
		if len(b) == 0 || b[0] != jsonbVersion {
			return value.Null, errBadBinary
		}
		return datum.ParseText(string(b[1:]), f.Type, nil)
	case pgtype.TimetzOID:
		clock := time.UnixMicro(signed(b[:8])).UTC()
		return datum.ZonedClock(value.CivilOf(clock).In(time.FixedZone("", -int(signed(b[8:]))))), nil
	case pgtype.ByteaOID:
		return value.String(string(b)), nil
	case pgtype.IntervalOID:
		return datum.Span(value.Interval{Micros: signed(b[:8]), Days: signed(b[8:12]), Months: signed(b[12:])})
	}
	text, err := c.convert([]byte{}, b, &f, pgtype.BinaryFormatCode, pgtype.TextFormatCode)
	if err != nil {
		return value.Null, err
	}
	return datum.ParseText(string(text), f.Type, c.zone())
}

// convert appends a value in its other format, for the types whose binary form takes some work.
func (c *codec) convert(b, from []byte, f *field, fromFormat, toFormat int16) ([]byte, error) {
	if c.types == nil {
		c.types = pgtype.NewMap()
	}
	t, ok := c.types.TypeForOID(f.oid)
	if !ok {
		return nil, sqlerr.NotSupported.New("the binary format of " + datum.Name(f.Type))
	}
	decoded, err := t.Codec.DecodeValue(c.types, f.oid, fromFormat, from)
	if err == nil {
		b, err = c.types.Encode(f.oid, toFormat, decoded, b)
	}
	if err != nil || b == nil {
		return nil, errBadBinary
	}
	return b, nil
}
