package value

import (
	"cmp"
	"strings"
	"unicode/utf8"
)

// A Collation orders strings: it is a set of rules, joined with a repertoire by OR. The catalog stores it, so the numbers are part of the data format.
type Collation uint8

// The collations. The padded ones compare as if every string went on with spaces for ever.
const (
	Binary     Collation = iota // bytes
	Exact                       // characters by code point
	PaddedCase                  // characters by code point, padded: utf8mb4_bin
	PaddedFold                  // characters without case or accents, padded: utf8mb4_general_ci
	// The weighted ones are padded, and follow a table.
	Unicode400 // utf8mb4_unicode_ci
	Unicode520
	Latin1Bytes
	Latin1Swedish
	Latin1General
	Latin1GeneralCase
	// ByUUID orders the text of UUIDs as MariaDB does, and marks their type.
	ByUUID
	// The mixed ones order values of any kind: numbers, then text, then blobs.
	Mixed        // text by its bytes
	MixedNoCase  // without the case of ASCII letters
	MixedTrimmed // without trailing spaces
	// The structured ones are mixed ones that order a text by what it means.
	Document   // JSON
	Address    // an IP address with the length of its prefix
	ZonedClock // a time of day with its zone
	Keyed      // by what follows its second zero byte
	NumberList // item by item, NULL last
	TextList
	DocumentList
	AddressList
	ZonedClockList
	IntervalList
)

// The repertoires, from the largest: which characters a text may hold. It is UTF-8 in all of them.
const (
	AllUnicode Collation = iota << 5
	BasicPlane
	Latin1
	ASCII
)

// Rules returns the collation without its repertoire.
func (c Collation) Rules() Collation { return c &^ ASCII }

// Repertoire returns which characters the collation's text may hold.
func (c Collation) Repertoire() Collation { return c & ASCII }

// CharBytes returns the most bytes that a character takes in the collation's own character set.
func (c Collation) CharBytes() int {
	switch {
	case c == Binary || c == ByUUID || c >= Latin1:
		return 1
	case c >= BasicPlane:
		return 3
	}
	return 4
}

// IsByCode reports whether the collation tells all characters apart, by their codes.
func (c Collation) IsByCode() bool { return c.Rules() <= PaddedCase || c.Rules() == Latin1Bytes }

// ByCode returns the padded collation of that kind for the same repertoire.
func (c Collation) ByCode() Collation {
	if c.Repertoire() == Latin1 {
		return Latin1 | Latin1Bytes
	}
	return c.Repertoire() | PaddedCase
}

func (c Collation) padded() bool { return c.Rules() == PaddedCase || c.Rules() == PaddedFold }

// Weight returns the character that stands for all those that r equals.
func (c Collation) Weight(r rune) rune {
	switch {
	case c.weighted():
		return c.table().class(r)
	case c.Rules() != PaddedFold:
		return r
	case r >= 'a' && r <= 'z':
		return r - ('a' - 'A')
	case r < utf8.RuneSelf:
		return r
	case r > 0xFFFF:
		return utf8.RuneError
	}
	return rune(foldedWeights()[r])
}

// Next returns the weight and the size of the first character of s, which must not be empty.
func (c Collation) Next(s string) (weight rune, size int) {
	if s[0] < utf8.RuneSelf || c == Binary {
		return c.Weight(rune(s[0])), 1
	}
	r, size := utf8.DecodeRuneInString(s)
	return c.Weight(r), size
}

// Compare returns -1, 0 or 1.
func (c Collation) Compare(a, b string) int {
	switch {
	case c.padded():
	case c.weighted():
		return c.table().compare(a, b)
	case c == ByUUID:
		return strings.Compare(uuidOrder(a), uuidOrder(b))
	default:
		return strings.Compare(a, b)
	}
	same := 0
	for same < len(a) && same < len(b) && a[same] == b[same] && a[same] < utf8.RuneSelf {
		same++
	}
	for a, b = a[same:], b[same:]; a != "" || b != ""; {
		x, y, size := ' ', ' ', 0
		if a != "" {
			x, size = c.Next(a)
			a = a[size:]
		}
		if b != "" {
			y, size = c.Next(b)
			b = b[size:]
		}
		if x != y {
			return cmp.Compare(x, y)
		}
	}
	return 0
}

// Under a padded collation the end of a string acts as endless spaces, so it sorts above a run of
// spaces that leads to a control character and below one that leads to anything else. Each gets
// its own byte, and the characters above the space move up to make room.
const (
	spaceBeforeLower  = ' '
	endOfPadded       = ' ' + 1
	spaceBeforeHigher = ' ' + 2
	paddedShift       = 2
)

// appendKey appends a form of s that sorts bytewise and marks its own end.
func (c Collation) appendKey(b []byte, s string) []byte {
	switch {
	case c.padded():
		return append(c.appendWeights(b, strings.TrimRight(s, " ")), endOfPadded)
	case c.weighted():
		return append(append(c.appendWeights(b, s), c.table().of(' ')...), endOfPadded)
	case c == ByUUID:
		s = uuidOrder(s)
	}
	return append(c.appendWeights(b, s), 0, 1)
}

// appendWeights is appendKey without the end. Padded strings must not end in a space.
func (c Collation) appendWeights(b []byte, s string) []byte {
	if c.weighted() {
		return c.table().appendWeights(b, s)
	} else if !c.padded() {
		return append(b, strings.ReplaceAll(s, "\x00", "\x00\xff")...)
	}
	fold := c.Rules() == PaddedFold
	for i := 0; i < len(s); i++ {
		switch x := s[i]; {
		case x >= 'a' && x <= 'z' && fold:
			b = append(b, x-('a'-'A')+paddedShift)
		case x > ' ' && x < utf8.RuneSelf:
			b = append(b, x+paddedShift)
		case x < ' ':
			b = append(b, x)
		case x == ' ':
			end, space := len(s)-len(strings.TrimLeft(s[i:], " ")), byte(spaceBeforeHigher)
			if s[end] < ' ' {
				space = spaceBeforeLower
			}
			for ; i < end; i++ {
				b = append(b, space)
			}
			i--
		default:
			weight, size := c.Next(s[i:])
			start := len(b)
			for b = utf8.AppendRune(b, weight); start < len(b); start++ {
				b[start] += paddedShift
			}
			i += size - 1
		}
	}
	return b
}

// Prefix returns the first n characters of s.
func (c Collation) Prefix(s string, n int) string {
	if len(s) <= n || c == Binary {
		return s[:min(n, len(s))]
	}
	for i := range s {
		if n == 0 {
			return s[:i]
		}
		n--
	}
	return s
}

// Length returns the number of characters in s.
func (c Collation) Length(s string) int {
	if c == Binary {
		return len(s)
	}
	return utf8.RuneCountInString(s)
}
