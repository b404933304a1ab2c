package datum

import (
	"testing"
	"time"

	"github.com/isola/isola/internal/value"
)

// Whatever a type accepts must survive being shown and being stored.
func FuzzValuesReadBack(f *testing.F) {
	for _, s := range []string{
		"", "t", " -12 ", "0x1F", "1.50", "1e-7", "NaN", "-Infinity", `\x00ff`, `a\\\001`, "2024-02-29", "24:00", "2024-03-09T12:00:00.25-05:30",
		"9999-12-31 23:59:59.9999999", "1 year -2 days +03:04:05.6", "-1.5 mons", `{1,NULL}`, `{"a\"b", c d ,"null",""}`, "0123456789abcdef0123456789ABCDEF",
	} {
		f.Add(s)
	}
	zone := time.FixedZone("", 19800)
	f.Fuzz(func(t *testing.T, s string) {
		for _, e := range Types {
			v, err := ParseText(s, e.Type, zone)
			if err != nil {
				continue
			}
			text := string(AppendText(nil, v, e.Type, time.UTC))
			if again, err := ParseText(text, e.Type, zone); err != nil || again != v {
				t.Errorf("%s %q is shown as %q, which reads as %v, %v", e.Name, s, text, again, err)
			}
			if stored, _ := value.NextField(string(value.AppendField(nil, v))); stored != v {
				t.Errorf("%s %q is stored as %v", e.Name, s, stored)
			}
		}
	})
}
