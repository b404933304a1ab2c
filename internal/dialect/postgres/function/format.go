package function

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/dialect/postgres/definition"
	"github.com/isola/isola/internal/dialect/postgres/failure"
	"github.com/isola/isola/internal/value"
)

var formatFunctions = []builtin{
	{"format(text,?any...) text?", format},
	{"quote_nullable(any) text?", func(c call) (value.Value, error) { return text(c.literal(0)) }},
	{"to_hex(int4) text", func(c call) (value.Value, error) { return text(fmt.Sprintf("%x", uint32(c.int(0)))) }},
	{"to_hex(int8) text", func(c call) (value.Value, error) { return text(fmt.Sprintf("%x", c.args[0].Uint())) }},
	{"translate(text,text,text) text", func(c call) (value.Value, error) {
		from, to := []rune(c.text(1)), []rune(c.text(2))
		return text(strings.Map(func(r rune) rune {
			if i := slices.Index(from, r); i >= len(to) {
				return -1
			} else if i >= 0 {
				return to[i]
			}
			return r
		}, c.text(0)))
	}},
	{"uuidv7() uuid!", func(call) (value.Value, error) {
		id, err := uuid.NewV7()
		return value.String(id.String()), err
	}},
	{"host(inet) text", func(c call) (value.Value, error) { return text(datum.Host(c.args[0], true)) }},
	{"masklen(inet) int4", func(c call) (value.Value, error) { return integer(datum.Prefix(c.args[0]).Bits()) }},
	{"<<(inet,inet) bool", subnet(0, 1)},
	{"<<=(inet,inet) bool", subnet(0, 0)},
	{">>(inet,inet) bool", subnet(1, 1)},
	{">>=(inet,inet) bool", subnet(1, 0)},
	{"enum_range(element) array?", func(c call) (value.Value, error) {
		if !datum.IsEnum(c.types[0]) {
			return value.Null, failure.New("42883", "function enum_range(%s) does not exist", datum.Name(c.types[0]))
		}
		var ranks []value.Value
		for _, m := range c.types[0].Enum().Members() {
			ranks = append(ranks, value.String(m.Rank))
		}
		return array(ranks)
	}},
}

// subnet tests whether one argument lies in the other, with a prefix at least so much longer.
func subnet(inner, longer int) body {
	return func(c call) (value.Value, error) {
		a, b := datum.Prefix(c.args[inner]), datum.Prefix(c.args[1-inner])
		return value.Bool(a.Bits() >= b.Bits()+longer && b.Contains(a.Addr())), nil
	}
}

func (c call) literal(i int) string {
	if c.args[i].IsNull() {
		return "NULL"
	}
	return quoteLiteral(c.show(c.args[i], c.types[i]))
}

var specifier = regexp.MustCompile(`(?s)%(?:(\d+)\$)?(-?\d{1,5})?(.?)`)

func format(c call) (_ value.Value, err error) {
	at, size := 0, 0
	s := specifier.ReplaceAllStringFunc(c.text(0), func(spec string) (s string) {
		if spec == "%%" || err != nil {
			return "%"
		}
		m := specifier.FindStringSubmatch(spec)
		if at++; m[1] != "" {
			at, _ = strconv.Atoi(m[1])
		}
		switch {
		case m[3] != "s" && m[3] != "I" && m[3] != "L":
			err = failure.New("22023", `unrecognized format() type specifier "%s"`, m[3])
		case at < 1 || at >= len(c.args):
			err = failure.New("22023", "too few arguments for format()")
		case m[3] == "L":
			s = c.literal(at)
		case m[3] == "I" && c.args[at].IsNull():
			err = failure.New("22004", "null values cannot be formatted as an SQL identifier")
		case m[3] == "I":
			s = definition.Quote(c.show(c.args[at], c.types[at]))
		case !c.args[at].IsNull():
			s = c.show(c.args[at], c.types[at])
		}
		width, _ := strconv.Atoi(m[2])
		if size += len(s) + max(width, -width); err == nil {
			err = checkSize(size)
		}
		return fmt.Sprintf("%*s", width, s)
	})
	if c.args[0].IsNull() {
		return value.Null, nil
	}
	return value.String(s), err
}
