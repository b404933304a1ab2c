package embedded

import (
	"database/sql/driver"
	"reflect"
	"strings"

	"github.com/isola/isola/internal/value"
)

// Up to textGroup strings of at most shortText bytes share their memory, which bounds what one keeps alive.
const (
	textGroup = 16
	shortText = 128
)

// asText is what a manner makes of a string that the caller is to get as it is.
type asText struct{}

// texts copies a result's short strings, since one that the caller kept would otherwise hold a whole
// segment of the table. A group takes two allocations, where each string alone would take as many.
type texts struct {
	// group is an array of strings. It is not addressable, so an interface can point into it.
	group       reflect.Value
	next, count int
}

func isShortText(v *value.Value) bool {
	return v.Kind() == value.KindString && len(v.Str()) <= shortText
}

// take returns a copy of the first value, which is a string. It must be called for each in turn.
func (t *texts) take(ahead []value.Value) driver.Value {
	if !isShortText(&ahead[0]) || t.next == t.count && len(ahead) < textGroup {
		return strings.Clone(ahead[0].Str())
	}
	if t.next == t.count {
		t.fill(ahead)
	}
	t.next++
	return t.group.Index(t.next - 1).Interface()
}

// skip stands in for take.
func (t *texts) skip(v *value.Value) {
	if t.next < t.count && isShortText(v) {
		t.next++
	}
}

func (t *texts) fill(ahead []value.Value) {
	var group [textGroup]string
	count, size := 0, 0
	for i := 0; i < len(ahead) && count < textGroup; i++ {
		if isShortText(&ahead[i]) {
			group[count] = ahead[i].Str()
			count, size = count+1, size+len(ahead[i].Str())
		}
	}
	var copies strings.Builder
	copies.Grow(size)
	for i, s := range group[:count] {
		copies.WriteString(s)
		group[i] = copies.String()[copies.Len()-len(s):]
	}
	*t = texts{group: reflect.ValueOf(group), count: count}
}
