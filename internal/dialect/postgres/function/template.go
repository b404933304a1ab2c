package function

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/dialect/postgres/failure"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// templatePiece is quoted text; a field with its prefix and its suffix; or any other character.
var templatePiece = regexp.MustCompile(`(?is)"([^"]*)"?|(FM|TM|FX)?(HH24|HH12|HH|MI|SSSSS?|SS|MS|US|FF[1-6]|[AP]M|[AP]\.M\.|Y,YYY|Y{1,4}|IY{1,3}|` +
	`MONTH|MON|MM|DAY|DY|IDDD|DDD|DD|ID|IW|WW|TZH|TZM|TZ|OF|CC|BC|AD|RM|[DWQJI])(TH)?|.`)

func (c call) template() [][]string {
	return remembered(c, 1, func() [][]string { return templatePiece.FindAllStringSubmatch(c.text(1), -1) })
}

var (
	fieldLayouts = map[string]string{
		"MONTH": "January", "MON": "Jan", "DAY": "Monday", "DY": "Mon", "AM": "PM", "PM": "PM", "TZ": "MST", "TZH": "-07", "OF": "-07:00",
	}
	// fieldDigits gives the usual widths of the fields that are numbers.
	fieldDigits = map[string]int{
		"HH24": 2, "HH12": 2, "HH": 2, "MI": 2, "SS": 2, "MS": 3, "US": 6, "YYYY": 4, "YY": 2, "IYYY": 4, "MM": 2, "DD": 2, "DDD": 3,
		"IW": 2, "WW": 2, "TZM": 2, "D": 1, "ID": 1, "W": 1, "Q": 1, "FF3": 3, "FF6": 6,
	}
)

func formatMoment(c call) (value.Value, error) {
	if datum.Infinite(c.args[0]) != 0 || c.text(1) == "" {
		return value.Null, nil
	}
	at, out := c.local(c.args[0], c.types[0]), []byte(nil)
	year, week := at.ISOWeek()
	_, east := at.Zone()
	micro, clock := at.Nanosecond()/1e3, (at.Hour()+11)%12+1
	numbers := map[string]int{
		"HH24": at.Hour(), "HH12": clock, "HH": clock, "MI": at.Minute(), "SS": at.Second(), "MS": micro / 1e3, "US": micro, "FF3": micro / 1e3, "FF6": micro,
		"YYYY": at.Year(), "YY": at.Year() % 100, "IYYY": year, "MM": int(at.Month()), "DD": at.Day(), "DDD": at.YearDay(), "IW": week,
		"WW": (at.YearDay() + 6) / 7, "TZM": max(east, -east) / 60 % 60, "D": int(at.Weekday()) + 1, "ID": (int(at.Weekday())+6)%7 + 1,
		"W": (at.Day() + 6) / 7, "Q": (int(at.Month()) + 2) / 3,
	}
	for _, m := range c.template() {
		field, tight := strings.ToUpper(m[3]), m[2] != ""
		switch n, isNumber := numbers[field]; {
		case m[0][0] == '"':
			out = append(out, m[1]...)
		case field == "":
			out = append(out, m[0]...)
		case isNumber && strings.EqualFold(m[2], "FM"):
			out = append(strconv.AppendInt(out, int64(n), 10), ordinalSuffix(n, m[4])...)
		case isNumber:
			out = fmt.Appendf(out, "%0*d%s", fieldDigits[field], n, ordinalSuffix(n, m[4]))
		case field == "TZ" && c.types[0] == datum.Timestamp:
		case fieldLayouts[field] != "":
			word := casedLike(m[3], strings.TrimSuffix(at.Format(fieldLayouts[field]), ":00"))
			if (field == "MONTH" || field == "DAY") && !tight {
				word = fmt.Sprintf("%-9s", word)
			}
			out = append(out, word...)
		default:
			return value.Null, sqlerr.NotSupported.New("the pattern " + field)
		}
	}
	return text(string(out))
}

func casedLike(model, word string) string {
	switch model {
	case strings.ToUpper(model):
		return strings.ToUpper(word)
	case strings.ToLower(model):
		return strings.ToLower(word)
	}
	return word
}

func ordinalSuffix(n int, model string) string {
	if model == "" {
		return ""
	} else if n%100/10 == 1 || n%10 > 3 {
		n = 0
	}
	return casedLike(model, []string{"th", "st", "nd", "rd"}[n%10])
}

var scanned = regexp.MustCompile(`^\s*([-+]?\d+|[A-Za-z]+)`)

// scanMoment reads the fields that a template names, and then the text that they make.
func scanMoment(c call) (value.Value, error) {
	rest, got := c.text(0), map[string]string{}
	pieces := c.template()
	for i, m := range pieces {
		field, found := strings.ToUpper(m[3]), scanned.FindStringSubmatch(rest)
		switch {
		case rest == "":
		case field == "":
			if len(m[1]) > 0 || found == nil || !strings.ContainsAny(rest[:1], "0123456789") && i+1 < len(pieces) && !strings.HasPrefix(pieces[i+1][3], "TZH") {
				rest = chars.Skip(rest, max(chars.Length(m[1]), 1))
			}
		case !strings.Contains(" YYYY YY MM MON MONTH DD DY DAY HH24 HH12 HH MI SS MS US AM PM TZH TZM ", " "+field+" "):
			return value.Null, sqlerr.NotSupported.New("reading the pattern " + field)
		case found == nil || fieldDigits[field] > 0 && found[1][0] > '9':
			return value.Null, failure.New("22007", `invalid value "%s" for "%s"`, chars.Prefix(rest, max(fieldDigits[field], 2)), m[3])
		default:
			word := found[1]
			if width := cmp.Or(fieldDigits[field], len(fieldLayouts[field])); i+1 < len(pieces) && pieces[i+1][3] != "" && len(word) > width {
				word = word[:width]
			}
			got[field], rest = word, rest[len(found[0])-len(found[1])+len(word):]
		}
	}
	year, month := cmp.Or(got["YYYY"], "1"), cmp.Or(got["MM"], "1")
	if short := got["YY"]; short != "" {
		year = map[bool]string{true: "20", false: "19"}[short < "70"] + short
	}
	if name := cmp.Or(got["MON"], got["MONTH"]); name != "" {
		at, err := time.Parse("Jan", chars.Prefix(name, 3))
		if month = strconv.Itoa(int(at.Month())); err != nil {
			return value.Null, failure.New("22007", `invalid value "%s" for "Mon"`, name)
		}
	}
	return datum.ParseText(fmt.Sprintf("%04s-%s-%s %s:%s:%s.%s %s %s", year, month, cmp.Or(got["DD"], "1"), cmp.Or(got["HH24"], got["HH12"], got["HH"], "0"),
		cmp.Or(got["MI"], "0"), cmp.Or(got["SS"], "0"), cmp.Or(got["US"], got["MS"]), got["AM"]+got["PM"], got["TZH"]+got["TZM"]), c.result, c.state.Zone)
}
