package function

import (
	"crypto/rand"
	"encoding/hex"
	"strings"
	"unicode/utf8"

	"github.com/isola/isola/internal/dialect/sqlite/datum"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// maxLength bounds a computed string, as in SQLite.
const maxLength = 1_000_000_000

var errTooBig = &sqlerr.Report{Code: 18, State: "22001", Message: "string or blob too big"}

func text(s string) (value.Value, error) { return value.String(s), nil }
func integer(n int) (value.Value, error) { return value.Int(int64(n)), nil }

// unit returns what a value is measured in: bytes or characters.
func unit(v value.Value) value.Collation {
	if v.IsBlob() {
		return value.Binary
	}
	return value.Exact
}

// joined passes over NULLs.
func joined(values []value.Value, separator string) (value.Value, error) {
	parts, size := make([]string, 0, 4), 0
	for _, v := range values {
		if !v.IsNull() {
			parts = append(parts, datum.Text(v))
			size += len(parts[len(parts)-1]) + len(separator)
		}
	}
	if size > maxLength {
		return value.Null, errTooBig
	}
	return text(strings.Join(parts, separator))
}

// substring counts from one, or from the end. A negative length takes what comes before the start.
func substring(c *call) (value.Value, error) {
	const far = 1 << 40
	s, in := c.text(0), unit(c.args[0])
	start, count := min(max(c.int(1), -far), far)-1, int64(2*far)
	if start < -1 {
		start += int64(in.Length(s)) + 1
	}
	if len(c.args) == 3 {
		count = min(max(c.int(2), -far), far)
	}
	offset := func(n int64) int { return len(in.Prefix(s, int(min(max(n, 0), int64(len(s)))))) }
	if s = s[offset(min(start, start+count)):offset(max(start, start+count))]; c.args[0].IsBlob() {
		return value.Blob(s), nil
	}
	return text(s)
}

func trimming(trim func(s, set string) string) builtin {
	return builtin{1, 2, func(c *call) (value.Value, error) {
		if len(c.args) == 1 {
			return text(trim(c.text(0), " "))
		}
		return text(trim(c.text(0), c.text(1)))
	}, 0}
}

func replace(c *call) (value.Value, error) {
	s, from, to := c.text(0), c.text(1), c.text(2)
	switch {
	case from == "":
		return text(s)
	case len(s)+strings.Count(s, from)*(len(to)-len(from)) > maxLength:
		return value.Null, errTooBig
	}
	return text(strings.ReplaceAll(s, from, to))
}

func position(c *call) (value.Value, error) {
	before, _, found := strings.Cut(c.text(0), c.text(1))
	if !found {
		return integer(0)
	}
	return integer(max(unit(c.args[0]), unit(c.args[1])).Length(before) + 1)
}

func filled(least int64, fill func([]byte)) body {
	return func(c *call) (value.Value, error) {
		if c.int(0) > maxLength {
			return value.Null, errTooBig
		}
		bytes := make([]byte, max(c.int(0), least))
		fill(bytes)
		return value.Blob(string(bytes)), nil
	}
}

func characters(c *call) (value.Value, error) {
	var s []byte
	for i := range c.args {
		s = utf8.AppendRune(s, rune(min(uint64(c.int(i)), utf8.MaxRune+1)))
	}
	return text(string(s))
}

func ofText(f func(string) string, t traits) builtin {
	return builtin{1, 1, func(c *call) (value.Value, error) { return text(f(c.text(0))) }, t}
}

var stringFunctions = map[string]builtin{
	"length":       {1, 1, func(c *call) (value.Value, error) { return integer(unit(c.args[0]).Length(c.text(0))) }, 0},
	"octet_length": {1, 1, func(c *call) (value.Value, error) { return integer(len(c.text(0))) }, 0},
	"lower":        ofText(value.LowerASCII, 0), "upper": ofText(value.UpperASCII, 0),
	"substr": {2, 3, substring, 0}, "substring": {2, 3, substring, 0},
	"trim": trimming(strings.Trim), "ltrim": trimming(strings.TrimLeft), "rtrim": trimming(strings.TrimRight),
	"replace": {3, 3, replace, 0}, "instr": {2, 2, position, 0}, "char": {0, many, characters, seesNull},
	"concat": {1, many, func(c *call) (value.Value, error) { return joined(c.args, "") }, seesNull},
	"concat_ws": {2, many, func(c *call) (value.Value, error) {
		if c.args[0].IsNull() {
			return value.Null, nil
		}
		return joined(c.args[1:], c.text(0))
	}, seesNull},
	"unicode": {1, 1, func(c *call) (value.Value, error) {
		if r, size := utf8.DecodeRuneInString(c.text(0)); size > 0 {
			return integer(int(r))
		}
		return value.Null, nil
	}, 0},
	"hex": ofText(func(s string) string { return strings.ToUpper(hex.EncodeToString([]byte(s))) }, seesNull),
	"unhex": {1, 1, func(c *call) (value.Value, error) {
		if bytes, err := hex.DecodeString(c.text(0)); err == nil {
			return value.Blob(string(bytes)), nil
		}
		return value.Null, nil
	}, 0},
	"quote":      {1, 1, func(c *call) (value.Value, error) { return text(datum.Quote(c.args[0])) }, seesNull},
	"zeroblob":   {1, 1, filled(0, func([]byte) {}), seesNull},
	"randomblob": {1, 1, filled(1, func(b []byte) { _, _ = rand.Read(b) }), seesNull | volatile},
	"printf":     {1, many, printf, seesNull}, "format": {1, many, printf, seesNull},
	"like": {2, 3, like, 0}, "glob": {2, 2, glob, 0},
}
