package postgres

import (
	"encoding/binary"
	"slices"

	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/dialect/postgres/failure"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// The binary form of an array is its number of dimensions, whether it has a NULL and its elements'
// OID; each dimension's length and lower bound; and the elements, each after its length or -1.

func (c *codec) encodeArray(b []byte, v value.Value, t value.Type) (_ []byte, err error) {
	elements, f := datum.Elements(v, t), newField(datum.Element(t), true)
	put := func(n int64) { b = binary.BigEndian.AppendUint32(b, uint32(n)) }
	put(min(int64(len(elements)), 1))
	put(value.Bool(slices.Contains(elements, value.Null)).Int())
	if put(int64(f.oid)); len(elements) > 0 {
		put(int64(len(elements)))
		put(value.Bool(!datum.IsVector(t)).Int())
	}
	for _, element := range elements {
		if put(-1); !element.IsNull() {
			start := len(b)
			if b, err = c.encode(b, element, &f); err != nil {
				return nil, err
			}
			binary.BigEndian.PutUint32(b[start-lengthSize:], uint32(len(b)-start))
		}
	}
	return b, nil
}

func (c *codec) decodeArray(b []byte, t value.Type) (value.Value, error) {
	short := false
	next := func() int {
		if short = short || len(b) < lengthSize; short {
			return 0
		}
		n := int32(binary.BigEndian.Uint32(b))
		b = b[lengthSize:]
		return int(n)
	}
	f, count := newField(datum.Element(t), true), 0
	switch dimensions, _, oid := next(), next(), next(); {
	case short:
	case dimensions > 1:
		return value.Null, datum.ErrDimensions
	case uint32(oid) != f.oid:
		return value.Null, failure.New("42804", "binary data has array element type %d instead of expected %d", oid, f.oid)
	case dimensions == 1:
		if count = next(); next() != 1 && count > 0 && !datum.IsVector(t) {
			return value.Null, sqlerr.NotSupported.New("an array that does not start at 1")
		}
	}
	var elements []value.Value
	for range count {
		size, v := next(), value.Null
		if short || size > len(b) {
			return value.Null, errBadBinary
		} else if size >= 0 {
			var err error
			if v, err = c.decode(b[:size], f); err != nil {
				return v, err
			}
			b = b[size:]
		}
		elements = append(elements, v)
	}
	if short || len(b) > 0 {
		return value.Null, errBadBinary
	}
	return datum.Array(elements), nil
}
