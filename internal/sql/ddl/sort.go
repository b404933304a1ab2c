package ddl

import (
	"slices"
	"strings"

	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/mvcc"
)

// A rank stands for an entry in a sort. Its head is the bytes at the first eight places where the
// keys differ, so most comparisons never reach the keys, which are scattered over the heap.
type rank struct {
	head  uint64
	entry int
}

// byKey returns the entries' positions in the order of their keys.
func byKey(entries []isolation.Entry) []rank {
	places := differingPlaces(entries)
	ranks := make([]rank, len(entries))
	var counts [8][256]int
	for i, e := range entries {
		ranks[i].entry = i
		for n, place := range places {
			b := byteAt(e.Key, place)
			ranks[i].head |= uint64(b) << (56 - 8*n)
			counts[n][b]++
		}
	}
	spare := make([]rank, len(ranks))
	for n := range slices.Backward(places) { // a radix sort, from the least significant byte
		next, total := &counts[n], 0
		for b, count := range next {
			next[b], total = total, total+count
		}
		for _, r := range ranks {
			b := byte(r.head >> (56 - 8*n))
			spare[next[b]] = r
			next[b]++
		}
		ranks, spare = spare, ranks
	}
	for rest := ranks; len(rest) > 0; {
		tied := 1
		for tied < len(rest) && rest[tied].head == rest[0].head {
			tied++
		}
		if tied > 1 {
			slices.SortFunc(rest[:tied], func(a, b rank) int { return strings.Compare(entries[a.entry].Key, entries[b.entry].Key) })
		}
		rest = rest[tied:]
	}
	return ranks
}

func byteAt(key string, place int) byte {
	if place < len(key) {
		return key[place]
	}
	return 0
}

// differingPlaces looks only near the start of the keys.
func differingPlaces(entries []isolation.Entry) (places []int) {
	var some, all [40]byte
	shortest := len(all)
	for i := range all {
		all[i] = 0xff
	}
	for _, e := range entries {
		shortest = min(shortest, len(e.Key))
		for i := range min(len(e.Key), len(all)) {
			some[i], all[i] = some[i]|e.Key[i], all[i]&e.Key[i]
		}
	}
	for i := 0; i < len(all) && len(places) < 8; i++ {
		if some[i] != all[i] && i < shortest || some[i] != 0 && i >= shortest {
			places = append(places, i)
		}
	}
	return places
}

// gatherBytes moves sorted entries' bytes side by side. This tight loop overlaps the cache misses
// that each later pass would otherwise take one at a time.
func gatherBytes(entries []mvcc.Entry) {
	for chunk := range slices.Chunk(entries, 4096) {
		size := 0
		for _, e := range chunk {
			size += len(e.Key) + len(e.Value)
		}
		var b strings.Builder
		b.Grow(size)
		for _, e := range chunk {
			b.WriteString(e.Key)
			b.WriteString(e.Value)
		}
		text := b.String()
		for i, e := range chunk {
			chunk[i].Key, text = text[:len(e.Key)], text[len(e.Key):]
			chunk[i].Value, text = text[:len(e.Value)], text[len(e.Value):]
		}
	}
}
