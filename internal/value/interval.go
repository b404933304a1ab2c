package value

import "encoding/binary"

// MicrosPerDay is the length of a day on which no clock changes.
const MicrosPerDay = 24 * 3600e6

// An Interval is a span whose months and days are as long as the calendar makes them.
type Interval struct{ Months, Days, Micros int64 }

// length orders intervals, taking a month as 30 days.
func (i Interval) length() int64 { return (i.Months*30+i.Days)*MicrosPerDay + i.Micros }

// Value returns the interval as a time whose Int is its length. It is not ok if that overflows.
func (i Interval) Value() (v Value, ok bool) {
	v = Value{kind: KindTime, n: i.length(), scale: MaxTimeScale}
	if i.Months == 0 && i.Days == 0 {
		return v, true
	}
	b := make([]byte, 0, 16)
	b = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(b, uint32(i.Months)), uint32(i.Days))
	v.s = string(binary.BigEndian.AppendUint64(b, uint64(i.Micros)))
	days, daysFit := MulInt(i.Months*30+i.Days, MicrosPerDay)
	_, fits := AddInt(days, i.Micros)
	return v, daysFit && fits && i == v.Interval()
}

// Interval returns the parts of a time.
func (v Value) Interval() Interval {
	if v.s == "" {
		return Interval{Micros: v.n}
	}
	b, order := []byte(v.s), binary.BigEndian
	return Interval{int64(int32(order.Uint32(b))), int64(int32(order.Uint32(b[4:]))), int64(order.Uint64(b[8:]))}
}
