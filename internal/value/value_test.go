package value_test

import (
	"bytes"
	"cmp"
	"math"
	"math/big"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/isola/isola/internal/value"
)

const trials = 20_000

func randomText(r *rand.Rand, alphabet string) string {
	letters, text := []rune(alphabet), ""
	for range r.IntN(10) {
		text += string(letters[r.IntN(len(letters))])
	}
	return text
}

func randomInt(r *rand.Rand) int64 { return int64(r.Uint64()) >> r.IntN(64) }

func randomDecimal(r *rand.Rand) value.Value {
	text := []string{"", "-"}[r.IntN(2)] + "0" + randomText(r, "0019") + strings.Repeat("9", 12*r.IntN(2)) + "." + randomText(r, "0059")
	v, _ := value.ParseDecimal(text)
	return v
}

var generators = map[string]func(*rand.Rand) value.Value{
	"integer": func(r *rand.Rand) value.Value {
		if r.IntN(4) == 0 {
			return value.Uint(r.Uint64() >> r.IntN(64))
		}
		return value.Int(randomInt(r))
	},
	"decimal": randomDecimal,
	"float": func(r *rand.Rand) value.Value {
		return value.Float([]float64{r.NormFloat64(), r.NormFloat64() * 1e200, 0, math.Copysign(0, -1)}[r.IntN(4)])
	},
	"string": func(r *rand.Rand) value.Value { return value.String(randomText(r, "aAáb  \t\x00!яЯ~😀")) },
	"datetime": func(r *rand.Rand) value.Value {
		return value.DateTime(value.CivilOf(time.UnixMicro(r.Int64N(1e17)).UTC()), r.IntN(7))
	},
	"time": func(r *rand.Rand) value.Value { return value.Time(time.Duration(randomInt(r)>>14), 6) },
}

func TestKeysAndLeadsSortAsValuesDo(t *testing.T) {
	for name, generate := range generators {
		r := rand.New(rand.NewPCG(1, 0))
		for range trials {
			a, b, c := generate(r), generate(r), value.Collation(r.IntN(4))
			if r.IntN(20) == 0 {
				a = value.Null
			}
			want := value.Compare(a, b, c)
			// What follows a value in a key must not matter unless the values are equal.
			keyA, keyB := append(value.AppendKey(nil, a, c), 0xFE), append(value.AppendKey(nil, b, c), 0xFE)
			if got := bytes.Compare(keyA, keyB); got != want {
				t.Fatalf("%s under collation %d: keys order %q and %q as %d, Compare as %d", name, c, a, b, got, want)
			}
			if got := cmp.Compare(value.Lead(a, c), value.Lead(b, c)); got != 0 && got != want {
				t.Fatalf("%s under collation %d: leads order %q and %q as %d, Compare as %d", name, c, a, b, got, want)
			}
		}
	}
}

func TestRowsReadBack(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 0))
	values := []value.Value{value.Null, value.String(""), value.Float32(0.1)}
	for _, generate := range generators {
		for range 200 {
			values = append(values, generate(r))
		}
	}
	var row []byte
	for _, v := range values {
		row = value.AppendField(row, v)
	}
	rest := string(row)
	for _, want := range values {
		var got value.Value
		if got, rest = value.NextField(rest); got != want {
			t.Fatalf("got %#v, want %#v", got, want)
		}
	}
}

func rational(t *testing.T, v value.Value) *big.Rat {
	t.Helper()
	exact, ok := new(big.Rat).SetString(v.String())
	if !ok {
		t.Fatalf("%q is not a number", v)
	}
	return exact
}

func TestDecimalsAgreeWithRationals(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 0))
	for range trials / 4 {
		a, b, scale := randomDecimal(r), randomDecimal(r), r.IntN(8)
		x, y := rational(t, a), rational(t, b)
		check := func(operation string, got value.Value, want *big.Rat) {
			// FloatString rounds halves away from zero.
			if rounded, _ := new(big.Rat).SetString(want.FloatString(got.Scale())); rational(t, got).Cmp(rounded) != 0 {
				t.Fatalf("%s %s %s = %s, want %s", a, operation, b, got, want.FloatString(got.Scale()))
			}
		}
		check("+", value.AddDecimals(a, b), new(big.Rat).Add(x, y))
		check("*", value.MulDecimals(a, b), new(big.Rat).Mul(x, y))
		check("rescaled, beside", a.Rescale(scale, value.HalfAway), x)
		if y.Sign() != 0 {
			check("/", value.DivDecimals(a, b, scale, value.HalfAway), new(big.Rat).Quo(x, y))
		}
		if got := value.Compare(a, b, value.Binary); got != x.Cmp(y) {
			t.Fatalf("Compare(%s, %s) = %d", a, b, got)
		}
	}
}

func TestLikeAgreesWithRegexp(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 0))
	asRegexp := strings.NewReplacer(`!%`, `%`, `!_`, `_`, `!!`, `!`, `!a`, `a`, `!я`, `я`, `%`, `.*`, `_`, `.`)
	for range trials / 4 {
		text, pattern := randomText(r, "aaя%"), randomText(r, "aя%%_!")
		want := regexp.MustCompile("^" + asRegexp.Replace(pattern) + "$").MatchString(text)
		if got := value.Like(text, pattern, '!', value.Exact); got != want {
			t.Fatalf("%q LIKE %q is %t", text, pattern, got)
		}
		if want && !strings.HasPrefix(text, value.LikePrefix(pattern, '!')) {
			t.Fatalf("%q matches %q without its prefix", text, pattern)
		}
	}
}

func TestLikeFindsAWordAnywhere(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 0))
	for range trials / 4 {
		text, word := randomText(r, "xy")+randomText(r, "xxyaAbB")+randomText(r, "xxxxyabя")+randomText(r, "xy"), []string{"a", "ab", "ba", "aba"}[r.IntN(4)]
		if got := value.Like(text, "%"+word+"%", '!', value.Exact); got != strings.Contains(text, word) {
			t.Fatalf("%q LIKE %%%s%% is %t", text, word, got)
		}
	}
}

func TestReadFieldsReadsIntegersOfEverySize(t *testing.T) {
	for shift := range 64 {
		want := []value.Value{value.Int(1 << shift), value.String("text"), value.Int(-1 << shift), value.Null, value.Uint(1<<shift - 1), value.Decimal(1<<shift, 2), value.Int(7)}
		var row []byte
		got, places := make([]value.Value, len(want)), make([]*value.Value, len(want))
		for i, v := range want {
			row, places[i] = value.AppendField(row, v), &got[i]
		}
		places[shift%len(want)], want[shift%len(want)] = nil, value.Null
		if rest, ok := value.ReadFields(string(row), places); !ok || rest != "" || !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}
