package value

import (
	"slices"
	"strings"
)

// Skip returns s without its first n characters.
func (c Collation) Skip(s string, n int) string { return s[len(c.Prefix(s, max(n, 0))):] }

// Reverse returns the characters of s from the last.
func (c Collation) Reverse(s string) string {
	if c == Binary {
		b := []byte(s)
		slices.Reverse(b)
		return string(b)
	}
	runes := []rune(s)
	slices.Reverse(runes)
	return string(runes)
}

// Pad cuts s to n characters, or brings it to as many by repeating pad on its left or its right.
func (c Collation) Pad(s string, n int, pad string, left bool) string {
	missing := n - c.Length(s)
	if missing <= 0 || pad == "" {
		return c.Prefix(s, n)
	}
	if pad = c.Prefix(strings.Repeat(pad, missing/c.Length(pad)+1), missing); left {
		return pad + s
	}
	return s + pad
}

// Strings returns those of some strings that are not NULL, and their size in all.
func Strings(values []Value) (parts []string, size int) {
	parts = make([]string, 0, len(values))
	for _, v := range values {
		if !v.IsNull() {
			parts, size = append(parts, v.s), size+len(v.s)
		}
	}
	return parts, size
}
