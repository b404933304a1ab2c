package embedded

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unsafe"

	"github.com/isola/isola/internal/value"
)

func TestTextsCopyEachStringInTurn(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for range 500 {
		values := make([]value.Value, r.IntN(80))
		for i, share := 0, 1+r.IntN(20); i < len(values); i++ {
			if values[i] = value.Int(int64(i)); r.IntN(share) == 0 {
				values[i] = value.String(strings.Repeat(string(rune('0'+i)), r.IntN(3)*r.IntN(shortText)))
			}
		}
		var all texts
		for i, v := range values {
			if v.Kind() != value.KindString || r.IntN(5) == 0 {
				all.skip(&values[i])
			} else if got := all.take(values[i:]).(string); got != v.Str() {
				t.Fatalf("value %d is %q, want %q", i, got, v.Str())
			} else if len(got) > 1 && unsafe.StringData(got) == unsafe.StringData(v.Str()) {
				t.Fatalf("value %d is not a copy", i)
			}
		}
	}
}
