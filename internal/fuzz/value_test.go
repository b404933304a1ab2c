package fuzz

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/jsondoc"
	"github.com/isola/isola/internal/value"
)

// FuzzStoredValues reads two texts as every type. What a type accepts must survive being shown and
// being stored, and its keys must sort as its values do.
func FuzzStoredValues(f *testing.F) {
	seeds := []string{
		"", "t", " -12 ", "0x1F", "1.50", "1e-7", "NaN", "-Infinity", `\x00ff`, `a\\\001`, "2024-02-29", "24:00", "2024-03-09T12:00:00.25-05:30",
		"9999-12-31 23:59:59.9999999", "1 year -2 days +03:04:05.6", "-1.5 mons", `{1,NULL}`, `{"a\"b", c d ,"null",""}`, "0123456789abcdef0123456789ABCDEF",
		"Straße ", "10.0.0.1/8", "-9223372036854775808", "255", "2024-03-09T12:05:00.25-0000:30", "12:00-00:00:01", "-92.33M2236854775808", "2562047788:00:54.775807",
	}
	for i, s := range seeds[1:] {
		f.Add(seeds[i], s)
	}
	zone := time.FixedZone("", 19800)
	f.Fuzz(func(t *testing.T, a, b string) {
		for _, e := range datum.Types {
			v, err := datum.ParseText(a, e.Type, zone)
			if err != nil {
				continue
			}
			text := string(datum.AppendText(nil, v, e.Type, time.UTC))
			if again, err := datum.ParseText(text, e.Type, zone); err != nil || again != v {
				t.Errorf("%s %q is shown as %q, which reads as %v, %v", e.Name, a, text, again, err)
			}
			if other, err := datum.ParseText(b, e.Type, zone); err == nil {
				checkKeys(t, v, other, e.Type.Collation)
			}
			checkRow(t, v, value.String(b), value.Null, v)
		}
		for c := value.Binary; c < value.ByUUID && utf8.ValidString(a) && utf8.ValidString(b); c++ {
			checkKeys(t, value.String(a), value.String(b), c)
		}
	})
}

func checkRow(t *testing.T, values ...value.Value) {
	t.Helper()
	var row []byte
	read, places := make([]value.Value, len(values)), []*value.Value(nil)
	for i, v := range values {
		row, places = value.AppendField(row, v), append(places, &read[i])
	}
	if rest, ok := value.ReadFields(string(row), places); !ok || rest != "" || !reflect.DeepEqual(read, values) {
		t.Errorf("%v is read back as %v", values, read)
	}
}

// checkKeys follows the lesser key with the greatest of columns, which must not matter.
func checkKeys(t *testing.T, a, b value.Value, c value.Collation) {
	t.Helper()
	order, low, high := value.Compare(a, b, c), value.AppendKey(nil, a, c), value.AppendKey(nil, b, c)
	if order > 0 {
		low, high = high, low
	}
	if order == 0 && !bytes.Equal(low, high) || order != 0 && string(low)+value.KeyEnd >= string(high) {
		t.Errorf("under collation %d, %q and %q compare as %d, and have the keys %x and %x", c, a, b, order, low, high)
	}
	if a.Kind() == value.KindInt {
		if v, rest := value.NextKeyInteger(string(value.AppendKey(nil, a, value.Binary)), a.Kind()); v != a || rest != "" {
			t.Errorf("the key of %v is read back as %v", a, v)
		}
	}
}

// FuzzJSON holds the parser to the standard library's, and an edit to what it says.
func FuzzJSON(f *testing.F) {
	f.Add(`{"a": [1, -2.5e3, "é\n\ud83d\ude00"], "b": {"c": null}, "a b": true}`, `$.a[last]`)
	f.Add(`[[], {}, 0]`, `$**."a b"[*]`)
	f.Fuzz(func(t *testing.T, text, path string) {
		n, err := jsondoc.Parse(text)
		if (err == nil) != json.Valid([]byte(text)) && !errors.Is(err, jsondoc.ErrTooDeep) && !strings.Contains(strings.ToLower(text), `\ud`) {
			t.Fatalf("%q: %v", text, err) // half a surrogate pair is refused here alone
		}
		if err != nil {
			return
		}
		var want, got any
		written := jsondoc.Spaced.Format(n)
		if json.Unmarshal([]byte(text), &want) == nil && (json.Unmarshal([]byte(written), &got) != nil || !reflect.DeepEqual(got, want)) {
			t.Errorf("%q is written as %q", text, written)
		}
		if sorted := n.Sorted(); !sorted.Contains(sorted) || jsondoc.Compare(sorted, sorted.Sorted()) != 0 {
			t.Errorf("%q differs from itself", text)
		}
		if legs, ok := jsondoc.ParseDollarPath(path); ok {
			n.Select(legs)
			mark := jsondoc.NewString("mark")
			if steps, single := jsondoc.Steps(legs); single && n.Find(steps...) != nil && n.Set(steps, mark).Find(steps...) != mark {
				t.Errorf("%s of %q is not set", path, text)
			}
		}
		if jsondoc.Spaced.Format(n) != written {
			t.Errorf("%q is changed in place", text)
		}
	})
}
