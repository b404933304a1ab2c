package value

import (
	"bytes"
	"math"
	"strconv"
)

// String returns the value's text, and "NULL" for NULL.
func (v Value) String() string {
	if v.kind == KindString {
		return v.s
	}
	return string(v.AppendText(make([]byte, 0, 32)))
}

// AppendText appends what String returns.
func (v Value) AppendText(b []byte) []byte {
	switch v.kind {
	case KindNull:
		return append(b, "NULL"...)
	case KindInt:
		return strconv.AppendInt(b, v.n, 10)
	case KindUint:
		return strconv.AppendUint(b, uint64(v.n), 10)
	case KindDecimal:
		return v.appendDecimal(b)
	case KindFloat:
		return v.appendFloat(b)
	case KindString:
		return append(b, v.s...)
	}
	return v.appendTemporal(b)
}

// appendFloat writes the shortest digits that read back, or six of a single-precision number,
// with an exponent only where plain digits would be mostly zeros.
func (v Value) appendFloat(b []byte) []byte {
	f := v.Float()
	if v.scale == singlePrecision {
		f, _ = strconv.ParseFloat(strconv.FormatFloat(f, 'e', 5, 64), 64)
	}
	if size := math.Abs(f); size == 0 || size >= 1e-15 && size < 1e15 {
		return strconv.AppendFloat(b, f, 'f', -1, 64)
	}
	return append(b, bytes.Replace(strconv.AppendFloat(nil, f, 'e', -1, 64), []byte("+"), nil, 1)...)
}

func (v Value) appendTemporal(b []byte) []byte {
	c := v.Civil()
	if v.kind != KindTime {
		b = append(appendPadded(b, c.Year, 4), '-')
		b = append(appendPadded(b, c.Month, 2), '-')
		if b = appendPadded(b, c.Day, 2); v.kind == KindDate {
			return b
		}
		b = append(b, ' ')
	} else if v.n < 0 {
		b = append(b, '-')
	}
	b = append(appendPadded(b, c.Hour, 2), ':')
	b = append(appendPadded(b, c.Minute, 2), ':')
	if b = appendPadded(b, c.Second, 2); v.scale > 0 {
		b = appendPadded(append(b, '.'), c.Micro/int(powersOfTen[MaxTimeScale-v.scale]), v.Scale())
	}
	return b
}

func appendPadded(b []byte, n, width int) []byte {
	for ; width > 1 && int64(n) < powersOfTen[width-1]; width-- {
		b = append(b, '0')
	}
	return strconv.AppendInt(b, int64(n), 10)
}
