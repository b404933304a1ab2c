package value

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestWeightedKeysHashesAndLeadsAgreeWithCompare(t *testing.T) {
	alphabet, random := []rune("aAsß \t\x01\u00a0é_中😀"), rand.New(rand.NewPCG(1, 2))
	word := func() Value {
		var s strings.Builder
		for range random.IntN(5) {
			s.WriteRune(alphabet[random.IntN(len(alphabet))])
		}
		return String(s.String())
	}
	for _, c := range []Collation{Unicode400, BasicPlane | Unicode520, Latin1 | Latin1Swedish, Latin1 | Latin1Bytes, ASCII | PaddedFold} {
		for range 5000 {
			a, b := word(), word()
			order, key := Compare(a, b, c), AppendKey(nil, a, c)
			switch {
			case bytes.Compare(key, AppendKey(nil, b, c)) != order:
				t.Fatalf("collation %d: the keys of %q and %q do not order as %d", c, a, b, order)
			case order == 0 && Hash(0, a, c) != Hash(0, b, c):
				t.Fatalf("collation %d: %q and %q are equal but hash apart", c, a, b)
			case order <= 0 && Lead(a, c) > Lead(b, c):
				t.Fatalf("collation %d: the leads of %q and %q contradict their order", c, a, b)
			case Like(a.Str(), b.Str()+"%", '\\', c) && !bytes.HasPrefix(key, AppendKeyPrefix(nil, LikePrefix(b.Str(), '\\'), c)):
				t.Fatalf("collation %d: %q starts with %q, but its key does not", c, a, b)
			}
		}
	}
}
