package value

import (
	"cmp"
	"encoding/binary"
	"iter"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/isola/isola/internal/jsondoc"
)

// Structured reports whether c orders texts by what they mean, so that only whole ones compare.
func (c Collation) Structured() bool { return c >= Document && c <= IntervalList }

// IsList reports whether c orders lists.
func (c Collation) IsList() bool { return c >= NumberList && c <= IntervalList }

// meaning returns the bytes by which a structured collation orders a text.
func (c Collation) meaning(s string) string {
	var key []byte
	switch c {
	case Document:
		if n, err := jsondoc.Parse(s); err == nil && (n.Kind != jsondoc.Array || len(n.Items) > 0) {
			key = jsondoc.AppendKey(key, n) // an empty array comes before all else
		}
	case Address:
		if p, err := netip.ParsePrefix(s); err == nil {
			key = append(append(key, byte(p.Addr().BitLen())), p.Masked().Addr().AsSlice()...)
			key = append(append(key, byte(p.Bits())), p.Addr().AsSlice()...)
		}
	case ZonedClock:
		if at, err := ParseZonedClock(s); err == nil {
			_, offset := at.Zone()
			key = AppendKey(AppendKey(key, Int(at.UnixMicro()), Binary), Int(int64(-offset)), Binary)
		}
	case Keyed:
		_, s, _ = strings.Cut(s, "\x00")
		_, s, _ = strings.Cut(s, "\x00")
		return s
	default:
		for item := range ListItems(s) {
			key = c.appendItemKey(key, item)
		}
	}
	return string(key)
}

var specialNumbers = map[string]uint16{"-Infinity": 0, "Infinity": 4 << 8, "NaN": 5 << 8}

var itemCollations = [...]Collation{TextList: Binary, DocumentList: Document, AddressList: Address, ZonedClockList: ZonedClock}

// listedInterval reads an item such as "1 year 2 mons -3 days +04:05:06.7".
func listedInterval(s string) Value {
	var i Interval
	var n int64
	for word := range strings.FieldsSeq(s) {
		switch {
		case word[0] == 'y':
			i.Months += 12 * n
		case word[0] == 'm':
			i.Months += n
		case word[0] == 'd':
			i.Days = n
		case strings.Contains(word, ":"):
			clock, _ := time.ParseDuration(strings.Replace(strings.Replace(word, ":", "h", 1), ":", "m", 1) + "s")
			i.Micros = clock.Microseconds()
		default:
			n, _ = strconv.ParseInt(word, 10, 64)
		}
	}
	v, _ := i.Value()
	return v
}

func (c Collation) appendItemKey(key []byte, item Value) []byte {
	if item.IsNull() {
		return append(key, 0xFE)
	} else if c == IntervalList {
		return AppendKey(key, listedInterval(item.s), Binary)
	} else if c != NumberList {
		return AppendKey(key, item, itemCollations[c])
	} else if rank, ok := specialNumbers[item.s]; ok {
		return binary.BigEndian.AppendUint16(key, rank)
	}
	return jsondoc.AppendNumberKey(key, item.s)
}

// AppendListItem appends one item of a list such as {1,"a b",NULL}, in quotes if it needs them.
func AppendListItem(list []byte, s string) []byte {
	if s != "" && !strings.EqualFold(s, "null") && !strings.ContainsAny(s, "{},\"\\ \t\n\r\f\v") {
		return append(list, s...)
	}
	list = append(list, '"')
	for _, c := range []byte(s) {
		if c == '"' || c == '\\' {
			list = append(list, '\\')
		}
		list = append(list, c)
	}
	return append(list, '"')
}

// ListItems yields the items of a list that was written with AppendListItem, as strings or NULL.
func ListItems(list string) iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for rest := strings.TrimPrefix(list, "{"); len(rest) > 1; {
			var item Value
			if item, rest = nextListItem(rest); !yield(item) {
				return
			}
		}
	}
}

func nextListItem(s string) (item Value, rest string) {
	if s[0] != '"' {
		end := cmp.Or(strings.IndexAny(s, ",}")+1, len(s))
		if s[:end-1] == "NULL" {
			return Null, s[end:]
		}
		return String(s[:end-1]), s[end:]
	}
	var text []byte
	at := 1
	for ; at < len(s)-2 && s[at] != '"'; at++ {
		if s[at] == '\\' {
			at++
		}
		text = append(text, s[at])
	}
	return String(string(text)), s[min(at+2, len(s)):]
}
