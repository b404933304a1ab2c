package value

import "encoding/binary"

// A row is its values in turn. Each starts with a byte that holds its kind and two flags; then
// come its scale, if any, and a varint or a counted string.
const (
	kindBits  = 0x3F
	hasScale  = 0x40
	hasString = 0x80
)

// AppendField appends v to a row.
func AppendField(row []byte, v Value) []byte {
	head := byte(v.kind)
	if v.s != "" {
		head |= hasString
	}
	if v.scale != 0 {
		row = append(row, head|hasScale, v.scale)
	} else {
		row = append(row, head)
	}
	switch {
	case v.s != "":
		return append(binary.AppendUvarint(row, uint64(len(v.s))), v.s...)
	case v.kind == KindNull:
		return row
	}
	return binary.AppendVarint(row, v.n)
}

// NextField returns the first value of a row that is not empty, and the rest. Strings share the
// row's memory.
func NextField(row string) (v Value, rest string) {
	head, at := row[0], 1
	if v.kind = Kind(head & kindBits); v.kind == KindNull {
		return v, row[at:]
	}
	if head&hasScale != 0 {
		v.scale = row[at]
		at++
	}
	var n uint64
	for shift := 0; ; shift += 7 {
		b := row[at]
		at++
		if n |= uint64(b&0x7F) << shift; b < 0x80 {
			break
		}
	}
	if head&hasString != 0 {
		if v.s = row[at : at+int(n)]; v.kind == KindTime {
			v.n = v.Interval().length()
		}
		return v, row[at+int(n):]
	}
	v.n = int64(n>>1) ^ -int64(n&1)
	return v, row[at:]
}
