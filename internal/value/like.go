package value

import (
	"encoding/binary"
	"math/bits"
	"strings"
	"unicode/utf8"
)

// Like reports whether s matches a LIKE pattern. Characters compare by their weight, and trailing
// spaces count. It takes time proportional to len(s) * len(pattern) at worst.
func Like(s, pattern string, escape byte, c Collation) bool {
	var retryText, retryPattern string // where the last % can take one more character
	canRetry := false
	for s != "" {
		if pattern != "" && pattern[0] == '%' && escape != '%' {
			if pattern = pattern[1:]; pattern == "" {
				return true
			}
			s = skipTo(s, pattern, escape)
			retryText, retryPattern, canRetry = s, pattern, true
			continue
		}
		got, size := c.Next(s)
		if pattern != "" {
			literal := pattern[0] == escape && len(pattern) > 1
			if literal {
				pattern = pattern[1:]
			}
			if want, wantSize := c.Next(pattern); want == got || pattern[0] == '_' && !literal {
				s, pattern = s[size:], pattern[wantSize:]
				continue
			}
		}
		if !canRetry {
			return false
		}
		_, size = c.Next(retryText)
		retryText = skipTo(retryText[size:], retryPattern, escape)
		s, pattern = retryText, retryPattern
	}
	return pattern == "" || escape != '%' && strings.Trim(pattern, "%") == ""
}

// skipTo drops a start of s in which no match of the pattern can begin.
func skipTo(s, pattern string, escape byte) string {
	n := 0
	for n < len(pattern) && pattern[n] < utf8.RuneSelf && pattern[n] != '%' && pattern[n] != '_' && pattern[n] != escape {
		n++
	}
	if n == 0 {
		return s
	}
	const caseBit = 'a' ^ 'A'
	first, second := pattern[0]|caseBit, pattern[min(1, n-1)]|caseBit
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	i := 0
	for len(s) > 8 && i+1 < len(s) { // eight places at a time; the last word overlaps the one before
		i = min(i, len(s)-9)
		x, y := binary.LittleEndian.Uint64([]byte(s[i:i+8])), binary.LittleEndian.Uint64([]byte(s[i+1:i+9]))
		differs := (x | ones*caseBit ^ ones*uint64(first)) | (y|ones*caseBit^ones*uint64(second))*uint64(min(1, n-1))
		if found := ((differs-ones)&^differs | x | y) & tops; found != 0 {
			return s[i+bits.TrailingZeros64(found)/8:]
		}
		i += 8
	}
	for ; i+1 < len(s); i++ {
		if x, y := s[i], s[i+1]; x|y >= utf8.RuneSelf || (x|caseBit^first)|(y|caseBit^second)*byte(min(1, n-1)) == 0 {
			return s[i:]
		}
	}
	return s[max(0, len(s)-1):]
}

// LikePrefix returns the text with which every match of a pattern starts.
func LikePrefix(pattern string, escape byte) string {
	var prefix []byte
	for i := 0; i < len(pattern); i++ {
		if pattern[i] == escape && i+1 < len(pattern) {
			i++
		} else if pattern[i] == '%' || pattern[i] == '_' {
			break
		}
		prefix = append(prefix, pattern[i])
	}
	return string(prefix)
}
