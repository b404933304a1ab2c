package value

import (
	"encoding/binary"
	"hash/maphash"
	"math"
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf8"
)

// seed differs from run to run, so that nobody can choose values that collide.
var (
	seed       = maphash.MakeSeed()
	numberSeed = maphash.String(seed, "")
)

// Hash folds v into the hash of the values before it. Values that Compare finds equal hash alike,
// unless one is a float and the other a decimal.
func Hash(before uint64, v Value, c Collation) uint64 {
	n := uint64(v.n)
	switch v.kind {
	case KindString:
		n = c.hash(v)
	case KindDecimal:
		n = hashDecimal(v)
	case KindFloat:
		if f := v.Float(); f == math.Floor(f) && f >= -1<<63 && f < 1<<63 {
			n = uint64(int64(f))
		} else if math.IsNaN(f) {
			n = 0
		}
	}
	high, low := bits.Mul64(n^before^numberSeed, 0x9E3779B97F4A7C15)
	return (high ^ low) * 0xD6E8FEB86659FD93
}

// hashDecimal takes the coefficient without the zeros that end the fraction.
func hashDecimal(v Value) uint64 {
	if v.s == "" {
		for ; v.scale > 0 && v.n%10 == 0; v.scale-- {
			v.n /= 10
		}
		return uint64(v.n)
	}
	digits := v.s[:max(len(strings.TrimRight(v.s, "0")), len(v.s)-v.Scale())]
	if n, err := strconv.ParseInt(digits, 10, 64); err == nil {
		return uint64(n)
	} else if n, err := strconv.ParseUint(digits, 10, 64); err == nil {
		return n
	}
	return maphash.String(seed, digits)
}

func (c Collation) hash(v Value) uint64 {
	switch {
	case c.mixed():
		return maphash.String(seed, c.significant(v))
	case c.weighted():
		return maphash.Bytes(seed, c.appendWeights(make([]byte, 0, 256), v.s))
	case !c.padded():
		return maphash.String(seed, v.s)
	}
	// The case bit of every ASCII character is set, which is cheaper than finding the letters.
	const eachByte, caseBit = 0x0101010101010101, 'a' ^ 'A'
	folded := make([]byte, 0, 256)
	for s := strings.TrimRight(v.s, " "); s != ""; {
		if len(s) >= 8 {
			if word := binary.LittleEndian.Uint64([]byte(s[:8])); word&(utf8.RuneSelf*eachByte) == 0 {
				folded, s = binary.LittleEndian.AppendUint64(folded, word|caseBit*eachByte), s[8:]
				continue
			}
		}
		weight, size := c.Next(s)
		if weight < utf8.RuneSelf {
			weight |= caseBit
		}
		folded, s = utf8.AppendRune(folded, weight), s[size:]
	}
	return maphash.Bytes(seed, folded)
}
