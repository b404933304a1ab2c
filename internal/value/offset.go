package value

import (
	"fmt"
	"time"
)

// A time of day with its zone is held as "12:30:00.25+05:30:00". The offset is written and read
// here because package time mistakes one of less than a minute west.
const (
	clockLayout = "15:04:05.999999"
	offsetSize  = len("+00:00:00")
)

// AppendOffset appends the zone of a time as a sign, hours, minutes and seconds.
func AppendOffset(buf []byte, at time.Time) []byte {
	sign := '+'
	_, seconds := at.Zone()
	if seconds < 0 {
		sign, seconds = '-', -seconds
	}
	return fmt.Appendf(buf, "%c%02d:%02d:%02d", sign, seconds/3600, seconds/60%60, seconds%60)
}

// FormatZonedClock returns the held form of the time of day that at shows.
func FormatZonedClock(at time.Time) string {
	return string(AppendOffset(at.AppendFormat(nil, clockLayout), at))
}

// ParseZonedClock is the inverse of FormatZonedClock, on a day of no meaning.
func ParseZonedClock(s string) (time.Time, error) {
	var sign rune
	var hours, minutes, seconds int
	end := max(0, len(s)-offsetSize)
	if _, err := fmt.Sscanf(s[end:], "%c%d:%d:%d", &sign, &hours, &minutes, &seconds); err != nil {
		return time.Time{}, err
	}
	if seconds += (hours*60 + minutes) * 60; sign == '-' {
		seconds = -seconds
	}
	return time.ParseInLocation(clockLayout, s[:end], time.FixedZone("", seconds))
}
