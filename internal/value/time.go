package value

import "time"

// A Civil is a date and a time of day on the calendar, in no zone. Month and Day may be zero, as
// in MariaDB's zero date, which is why it is not a time.Time.
type Civil struct {
	Year, Month, Day            int
	Hour, Minute, Second, Micro int
}

// CivilOf returns the calendar fields of t in its own zone.
func CivilOf(t time.Time) Civil {
	year, month, day := t.Date()
	hour, minute, second := t.Clock()
	return Civil{year, int(month), day, hour, minute, second, t.Nanosecond() / 1000}
}

// In returns the instant at which clocks in the zone show c.
func (c Civil) In(zone *time.Location) time.Time {
	return time.Date(c.Year, time.Month(c.Month), c.Day, c.Hour, c.Minute, c.Second, c.Micro*1000, zone)
}

// OnCalendar reports whether c names a day, having neither a zero month nor a zero day.
func (c Civil) OnCalendar() bool { return c.Month != 0 && c.Day != 0 }

// Valid reports whether each field is in its range, allowing a zero month or day.
func (c Civil) Valid() bool {
	return c.Year >= 0 && c.Year <= 9999 && c.Month <= 12 && c.Day <= 31 && (c.Month == 0 || c.Day <= DaysIn(c.Year, c.Month)) &&
		c.Hour < 24 && c.Minute < 60 && c.Second < 60 && c.Micro < 1e6
}

// Clock returns the time since midnight.
func (c Civil) Clock() time.Duration {
	return time.Duration((c.Hour*60+c.Minute)*60+c.Second)*time.Second + time.Duration(c.Micro)*time.Microsecond
}

// DaysIn returns the length of a month.
func DaysIn(year, month int) int {
	return time.Date(year, time.Month(month)+1, 0, 0, 0, 0, 0, time.UTC).Day()
}

// MaxTimeScale is the number of fraction digits in a microsecond.
const MaxTimeScale = 6

// Date returns the day of c.
func Date(c Civil) Value {
	v := DateTime(Civil{Year: c.Year, Month: c.Month, Day: c.Day}, 0)
	v.kind = KindDate
	return v
}

// DateTime returns c cut to the given fraction digits. The fields are packed from the year down,
// so that dates and datetimes order as integers.
func DateTime(c Civil, scale int) Value {
	n := int64(c.Year)<<4 | int64(c.Month)
	n = n<<5 | int64(c.Day)
	n = n<<5 | int64(c.Hour)
	n = n<<6 | int64(c.Minute)
	n = n<<6 | int64(c.Second)
	n = n<<20 | cutMicros(int64(c.Micro), scale)
	return Value{kind: KindDateTime, n: n, scale: uint8(scale)}
}

// Time returns a time of day or a span, cut to the given fraction digits.
func Time(d time.Duration, scale int) Value {
	return Value{kind: KindTime, n: cutMicros(d.Microseconds(), scale), scale: uint8(scale)}
}

func cutMicros(micros int64, scale int) int64 { return micros - micros%powersOfTen[MaxTimeScale-scale] }

// Civil returns the fields of a date or a datetime, or of the magnitude of a time.
func (v Value) Civil() Civil {
	if v.kind == KindTime {
		n := int(magnitude(v.n))
		return Civil{Hour: n / 3600e6, Minute: n / 60e6 % 60, Second: n / 1e6 % 60, Micro: n % 1e6}
	}
	n := int(v.n)
	return Civil{n >> 46, n >> 42 & 15, n >> 37 & 31, n >> 32 & 31, n >> 26 & 63, n >> 20 & 63, n & (1<<20 - 1)}
}

// Duration returns the content of a time.
func (v Value) Duration() time.Duration { return time.Duration(v.n) * time.Microsecond }

// Rezone returns what clocks in one zone show when those in another show the datetime v.
func (v Value) Rezone(from, to *time.Location) Value {
	if c := v.Civil(); v.kind == KindDateTime && from != to && c.OnCalendar() {
		return DateTime(CivilOf(c.In(from).In(to)), v.Scale())
	}
	return v
}
