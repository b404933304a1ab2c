package function

import (
	"crypto/md5"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"hash/fnv"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/dialect/postgres/definition"
	"github.com/isola/isola/internal/dialect/postgres/failure"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

const chars = value.Exact

var stringFunctions = []builtin{
	{"||(text,text) same", concatenate},
	{"||(bytea,bytea) same", concatenate},
	{"upper(text) text", editing(strings.ToUpper)},
	{"lower(text) text", editing(strings.ToLower)},
	{"initcap(text) text", editing(capitalize)},
	{"reverse(text) text", editing(chars.Reverse)},
	{"quote_ident(text) text", editing(definition.Quote)},
	{"quote_literal(text) text", editing(quoteLiteral)},
	{"md5(text|bytea) text", editing(func(s string) string { return fmt.Sprintf("%x", md5.Sum([]byte(s))) })},
	{"sha256(bytea) bytea", editing(func(s string) string { return string(new(sha256.Sum256([]byte(s)))[:]) })},
	{"btrim(text,?text) text", trimming(strings.Trim)},
	{"ltrim(text,?text) text", trimming(strings.TrimLeft)},
	{"rtrim(text,?text) text", trimming(strings.TrimRight)},
	{"substring substr(text,int4,?int4) same", substring(chars)},
	{"substring substr(bytea,int4,?int4) same", substring(value.Binary)},
	{"left(text,int4) text", func(c call) (value.Value, error) { return text(chars.Prefix(c.text(0), c.kept())) }},
	{"right(text,int4) text", func(c call) (value.Value, error) {
		return text(chars.Skip(c.text(0), chars.Length(c.text(0))-c.kept()))
	}},
	{"lpad(text,int4,?text) text", padding(true)},
	{"rpad(text,int4,?text) text", padding(false)},
	{"repeat(text,int4) text", func(c call) (value.Value, error) {
		return bounded(len(c.text(0))*c.int(1), func() string { return strings.Repeat(c.text(0), max(c.int(1), 0)) })
	}},
	{"replace(text,text,text) text", func(c call) (value.Value, error) {
		s, from, to := c.text(0), c.text(1), c.text(2)
		if from == "" {
			return c.args[0], nil
		}
		return bounded(len(s)+strings.Count(s, from)*(len(to)-len(from)), func() string { return strings.ReplaceAll(s, from, to) })
	}},
	{"split_part(text,text,int4) text", splitPart},

	{"length char_length character_length(text) int4", func(c call) (value.Value, error) { return integer(chars.Length(c.text(0))) }},
	{"octet_length(text|bytea) int4", byteLength},
	{"length(bytea) int4", byteLength},
	{"position strpos(text,text) int4", func(c call) (value.Value, error) {
		if before, _, found := strings.Cut(c.text(0), c.text(1)); found {
			return integer(chars.Length(before) + 1)
		}
		return integer(0)
	}},
	{"starts_with ^@(text,text) bool", func(c call) (value.Value, error) { return value.Bool(strings.HasPrefix(c.text(0), c.text(1))), nil }},
	{"ascii(text) int4", func(c call) (value.Value, error) {
		r, _ := utf8.DecodeRuneInString(c.text(0) + "\x00")
		return integer(int(r))
	}},
	{"chr(int4) text", func(c call) (value.Value, error) {
		if r := rune(c.int(0)); r != 0 && utf8.ValidRune(r) {
			return text(string(r))
		}
		return value.Null, failure.New("54000", "requested character not valid for encoding: %d", c.int(0))
	}},
	// Applications name advisory locks with these. Only their being stable is promised.
	{"hashtext(text) int4", func(c call) (value.Value, error) { return integer(int(int32(hash(c.text(0))))) }},
	{"hashtextextended(text,int8) int8", func(c call) (value.Value, error) { return value.Int(hash(c.text(0)) ^ c.args[1].Int()), nil }},

	{"~~(text,text) bool", like(chars)},
	{"~~(bytea,bytea) bool", like(value.Binary)},
	{"ilike ~~*(text,text) bool", func(c call) (value.Value, error) {
		return value.Bool(value.Like(strings.ToLower(c.text(0)), strings.ToLower(c.text(1)), '\\', chars)), nil
	}},
	{"~(text,text) bool", matching("", true)},
	{"~*(text,text) bool", matching("i", true)},
	{"!~(text,text) bool", matching("", false)},
	{"!~*(text,text) bool", matching("i", false)},

	{"encode(bytea,text) text", encode},
	{"decode(text,text) bytea", decode},
	{"gen_random_uuid uuidv4 uuid_generate_v4() uuid!", func(call) (value.Value, error) { return text(uuid.NewString()) }},
}

func text(s string) (value.Value, error) { return value.String(s), nil }
func integer(n int) (value.Value, error) { return value.Int(int64(n)), nil }

// maxString bounds the memory that one function may ask for.
const maxString = 256 << 20

func checkSize(size int) error {
	if size > maxString {
		return failure.New("54000", "requested length too large")
	}
	return nil
}

func bounded(size int, build func() string) (value.Value, error) {
	if err := checkSize(size); err != nil {
		return value.Null, err
	}
	return text(build())
}

func join(values []value.Value, separator string) (value.Value, error) {
	parts, size := value.Strings(values)
	return bounded(size+len(parts)*len(separator), func() string { return strings.Join(parts, separator) })
}

func concatenate(c call) (value.Value, error) { return join(c.args, "") }
func byteLength(c call) (value.Value, error)  { return integer(len(c.text(0))) }

func editing(f func(string) string) body {
	return func(c call) (value.Value, error) { return text(f(c.text(0))) }
}

func (c call) textOrSpace(i int) string {
	if i < len(c.args) {
		return c.text(i)
	}
	return " "
}

// kept is how many characters left and right keep: a negative count is of those dropped.
func (c call) kept() int {
	if c.int(1) < 0 {
		return max(chars.Length(c.text(0))+c.int(1), 0)
	}
	return c.int(1)
}

func trimming(trim func(s, set string) string) body {
	return func(c call) (value.Value, error) { return text(trim(c.text(0), c.textOrSpace(1))) }
}

func padding(left bool) body {
	return func(c call) (value.Value, error) {
		return bounded(c.int(1), func() string { return chars.Pad(c.text(0), max(c.int(1), 0), c.textOrSpace(2), left) })
	}
}

func substring(unit value.Collation) body {
	return func(c call) (value.Value, error) {
		s, start := c.text(0), c.int(1)-1
		if len(c.args) > 2 {
			if c.int(2) < 0 {
				return value.Null, failure.New("22011", "negative substring length not allowed")
			}
			s = unit.Prefix(s, max(start+c.int(2), 0))
		}
		return text(unit.Skip(s, start))
	}
}

func splitPart(c call) (value.Value, error) {
	parts, n := []string{c.text(0)}, c.int(2)
	if c.text(1) != "" {
		parts = strings.Split(c.text(0), c.text(1))
	}
	if n == 0 {
		return value.Null, failure.New("22023", "field position must not be zero")
	} else if n < 0 {
		n += len(parts) + 1
	}
	if n < 1 || n > len(parts) {
		return text("")
	}
	return text(parts[n-1])
}

func capitalize(s string) string {
	inWord := false
	return strings.Map(func(r rune) rune {
		if r = unicode.ToLower(r); !inWord {
			r = unicode.ToUpper(r)
		}
		inWord = unicode.IsLetter(r) || unicode.IsDigit(r)
		return r
	}, s)
}

func quoteLiteral(s string) string {
	if s = "'" + strings.ReplaceAll(s, "'", "''") + "'"; strings.Contains(s, `\`) {
		return "E" + strings.ReplaceAll(s, `\`, `\\`)
	}
	return s
}

func hash(s string) int64 {
	h := fnv.New64a()
	_, _ = h.Write([]byte(s))
	return int64(h.Sum64())
}

func like(unit value.Collation) body {
	return func(c call) (value.Value, error) {
		return value.Bool(value.Like(c.text(0), c.text(1), '\\', unit)), nil
	}
}

func unknownEncoding(name string) error {
	if name == "escape" {
		return sqlerr.NotSupported.New("the encoding escape")
	}
	return failure.New("22023", `unrecognized encoding: "%s"`, name)
}

func encode(c call) (value.Value, error) {
	switch strings.ToLower(c.text(1)) {
	case "hex":
		return text(hex.EncodeToString([]byte(c.text(0))))
	case "base64":
		const bytesPerLine = 57
		var lines []byte
		for line := range slices.Chunk([]byte(c.text(0)), bytesPerLine) {
			if lines = base64.StdEncoding.AppendEncode(lines, line); len(line) == bytesPerLine {
				lines = append(lines, '\n')
			}
		}
		return text(string(lines))
	}
	return value.Null, unknownEncoding(c.text(1))
}

func decode(c call) (value.Value, error) {
	switch strings.ToLower(c.text(1)) {
	case "hex":
		return datum.ParseHex(c.text(0))
	case "base64":
		b, err := base64.StdEncoding.DecodeString(c.text(0))
		if err != nil {
			return value.Null, failure.New("22023", "invalid base64 end sequence")
		}
		return text(string(b))
	}
	return value.Null, unknownEncoding(c.text(1))
}
