package mvcc

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSearchesAgreeWithBisection(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for range 300 {
		least, spread := r.IntN(64), 1+r.IntN(64)
		random := func() string { // skewed, and often with equal heads
			key := binary.BigEndian.AppendUint64(nil, r.Uint64()>>(least+r.IntN(spread)))
			return string(append(key, byte(r.IntN(4)))[:7+r.IntN(3)])
		}
		keys := make([]string, r.IntN(maxSegmentEntries))
		for i := range keys {
			keys[i] = random()
		}
		slices.Sort(keys)
		keys = slices.Compact(keys)
		var s segment
		var ix Index
		for i, key := range keys {
			s.insert(i, key, "", true)
		}
		for _, key := range keys {
			for _, key := range []string{key, After(key), random()} {
				want, _ := slices.BinarySearch(keys, key)
				if got, again := s.search(key), ix.searchAgain(&s, key); got != want || again != want {
					t.Fatalf("%q is found at %d and %d, want %d", key, got, again, want)
				}
			}
		}
	}
}
