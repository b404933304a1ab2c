package value_test

import (
	"bytes"
	"cmp"
	"math"
	"testing"

	"github.com/isola/isola/internal/value"
)

func TestMixedOrder(t *testing.T) {
	i, f, s, b := value.Int, value.Float, value.String, value.Blob
	numbers := [][]value.Value{
		{value.Null}, {f(math.Inf(-1))}, {f(-1e19)}, {i(math.MinInt64), f(-1 << 63)}, {i(math.MinInt64 + 1)}, {f(-256.5)}, {i(-256), f(-256)},
		{f(-0.5)}, {f(-1e-300)}, {i(0), f(0), f(math.Copysign(0, -1))}, {f(0.25)}, {f(0.5)}, {i(1), f(1)}, {i(1 << 53), f(1 << 53)},
		{i(1<<53 + 1)}, {i(math.MaxInt64)}, {f(1 << 63)}, {f(math.Inf(1))},
	}
	for collation, texts := range map[value.Collation][][]value.Value{
		value.Mixed:        {{s("")}, {s("A")}, {s("a")}, {s("a\x00")}, {s("a ")}, {s("abcdefgh")}, {s("abcdefgi")}},
		value.MixedNoCase:  {{s("_")}, {s("A"), s("a")}, {s("abcdefgH")}, {s("Abcdefgi")}, {s("É")}, {s("é")}},
		value.MixedTrimmed: {{s(""), s(" ")}, {s("a"), s("a  ")}, {s("a\x01")}, {s("a       b")}, {s("a!")}},
	} {
		ascending := append(append(numbers, texts...), []value.Value{b("")}, []value.Value{b("A")}, []value.Value{b("a")}, []value.Value{b("a ")})
		for m, left := range ascending {
			for n, right := range ascending {
				x, y, want := left[0], right[len(right)-1], cmp.Compare(m, n)
				keys := bytes.Compare(value.AppendKey(nil, x, collation), value.AppendKey(nil, y, collation))
				leads := cmp.Compare(value.Lead(x, collation), value.Lead(y, collation))
				if got := value.Compare(x, y, collation); got != want || keys != want || leads != 0 && leads != want {
					t.Errorf("%q and %q under %d: values %d, keys %d, leads %d; want %d", x, y, collation, got, keys, leads, want)
				}
			}
		}
	}
}
