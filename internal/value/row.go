package value

import (
	"encoding/binary"
	"math/bits"
)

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

// ReadFields puts a row's next values in places, passing over those whose place is nil, and returns
// the rest. It is not ok if the row ends too soon.
//
// It reads a varint as one word, since a loop that ends at a different byte for each row is mispredicted.
func ReadFields(row string, places []*Value) (rest string, ok bool) {
	for _, place := range places {
		if len(row) > 8 {
			head, word := row[0], binary.LittleEndian.Uint64([]byte(row[1:9]))
			if ends := ^word & 0x8080808080808080; head-1 < kindBits && ends != 0 {
				if row = row[2+bits.TrailingZeros64(ends)/8:]; place != nil {
					n := word & (ends ^ (ends - 1))
					n = n&0x007F007F007F007F | n&0x7F007F007F007F00>>1
					n = n&0x00003FFF00003FFF | n&0x3FFF00003FFF0000>>2
					n = n&0x000000000FFFFFFF | n&0x0FFFFFFF00000000>>4
					*place = Value{kind: Kind(head), n: int64(n>>1) ^ -int64(n&1)}
				}
				continue
			}
			if size := int(byte(word)); head == hasString|byte(KindString) && size < 0x80 {
				if place != nil {
					*place = String(row[2 : 2+size])
				}
				row = row[2+size:]
				continue
			}
		} else if row == "" {
			return "", false
		}
		var v Value
		if v, row = NextField(row); place != nil {
			*place = v
		}
	}
	return row, true
}
