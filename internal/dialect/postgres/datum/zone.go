package datum

import (
	"bytes"
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // for hosts that have no zone files

	"github.com/isola/isola/internal/value"
)

var (
	offsetForm = regexp.MustCompile(`^([-+])(\d\d?)(?::?(\d\d)(?::(\d\d))?)?$`)
	posixForm  = regexp.MustCompile(`^(?:[A-Za-z]{3,}|<[-+\w:]+>)?([-+]?)(\d[\d:]*)$`)
	zoneWord   = regexp.MustCompile(`[a-z]+`)

	// abbreviations gives the minutes east of Greenwich.
	abbreviations = map[string]int{
		"gmt": 0, "ut": 0, "wet": 0, "bst": 60, "cet": 60, "met": 60, "wat": 60, "cest": 120, "mest": 120, "eet": 120, "ist": 120, "sast": 120,
		"eest": 180, "msk": 180, "eat": 180, "pkt": 300, "hkt": 480, "sgt": 480, "awst": 480, "jst": 540, "kst": 540, "acst": 570, "aest": 600,
		"acdt": 630, "aedt": 660, "nzst": 720, "nzdt": 780, "hst": -600, "akst": -540, "akdt": -480, "pst": -480, "pdt": -420, "mst": -420,
		"mdt": -360, "cst": -360, "cdt": -300, "est": -300, "edt": -240, "ast": -240, "nst": -210, "adt": -180, "brt": -180, "ndt": -150,
	}

	// zones keeps those that have been loaded, by their names in lower case, of which there are few.
	zones sync.Map
)

func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

// Zone returns the zone of a name, an abbreviation, or an offset east of Greenwich such as +05:30.
func Zone(name string) (*time.Location, bool) {
	lower := strings.ToLower(name)
	if zone, ok := zones.Load(lower); ok {
		return zone.(*time.Location), true
	} else if minutes, ok := abbreviations[lower]; ok {
		return time.FixedZone(strings.ToUpper(name), minutes*60), true
	} else if m := offsetForm.FindStringSubmatch(name); m != nil {
		seconds := number(m[1]+"1") * ((number(m[2])*60+number(m[3]))*60 + number(m[4]))
		return time.FixedZone(name, seconds), number(m[2]) < 16
	}
	switch lower {
	case "z", "utc", "zulu", "etc/utc":
		return time.UTC, true
	case "", "local":
		return nil, false
	}
	for _, spelling := range []string{name, zoneWord.ReplaceAllStringFunc(lower, capitalizeZone)} {
		if zone, err := time.LoadLocation(spelling); err == nil && !strings.Contains(name, "//") && !strings.Contains(name, ".") {
			zones.Store(lower, zone)
			return zone, true
		}
	}
	return nil, false
}

func capitalizeZone(word string) string {
	if word == "us" || word == "gmt" {
		return strings.ToUpper(word)
	}
	return strings.ToUpper(word[:1]) + word[1:]
}

// PosixZone is Zone for settings and AT TIME ZONE, whose offsets count westward.
func PosixZone(name string) (*time.Location, bool) {
	if m := posixForm.FindStringSubmatch(name); m != nil && m[1] == "-" {
		name = "+" + m[2]
	} else if m != nil {
		name = "-" + m[2]
	}
	return Zone(name)
}

// Instant returns when clocks in a zone show c. A time that they skip is read by the offset before
// the change, and one that they show twice by the offset after it.
func Instant(c value.Civil, zone *time.Location) time.Time {
	shown := c.In(time.UTC)
	if zone = cmp.Or(zone, time.UTC); zone == time.UTC {
		return shown
	}
	offsetAt := func(at time.Time) time.Duration {
		_, seconds := at.In(zone).Zone()
		return time.Duration(seconds) * time.Second
	}
	offset := offsetAt(shown.Add(24 * time.Hour))
	if offsetAt(shown.Add(-offset)) != offset {
		offset = offsetAt(shown.Add(-24 * time.Hour))
	}
	return shown.Add(-offset).In(zone)
}

func appendOffset(buf []byte, at time.Time) []byte {
	zero := []byte(":00")
	return bytes.TrimSuffix(bytes.TrimSuffix(value.AppendOffset(buf, at), zero), zero)
}

// ZonedClock returns the time with time zone that at shows.
func ZonedClock(at time.Time) value.Value { return value.String(value.FormatZonedClock(at)) }

// ClockOf is the inverse of ZonedClock, on a day of no meaning.
func ClockOf(v value.Value) time.Time {
	at, _ := value.ParseZonedClock(v.Str()) // ZonedClock wrote it
	return at
}

func appendZonedClock(buf []byte, v value.Value) []byte {
	at := ClockOf(v)
	return appendOffset(at.AppendFormat(buf, "15:04:05.999999"), at)
}
