package ddl

import (
	"slices"
	"strings"

	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/mvcc"
)

// A pile holds entries side by side, with no pointer for the garbage collector to follow.
type pile struct {
	bytes   strings.Builder
	entries []piled
}

type piled struct {
	start       int
	key, unique uint16
	value       uint32
}

func (p *pile) add(e isolation.Entry) {
	p.entries = append(p.entries, piled{p.bytes.Len(), uint16(len(e.Key)), uint16(len(e.Unique)), uint32(len(e.Value))})
	p.bytes.Grow(len(e.Key) + len(e.Value)) // by doubling
	p.bytes.WriteString(e.Key)
	p.bytes.WriteString(e.Value)
}

func (p *pile) key(i int) string { return p.bytes.String()[p.entries[i].start:][:p.entries[i].key] }

func (p *pile) entry(i int) isolation.Entry {
	e := p.entries[i]
	text := p.bytes.String()[e.start:]
	return isolation.Entry{Entry: mvcc.Entry{Key: text[:e.key], Value: text[e.key:][:e.value]}, Unique: text[:e.unique]}
}

// A rank stands for an entry in a sort. Its head is the bytes at the first eight places where the
// keys differ, so most comparisons never reach the keys, which are scattered.
type rank struct {
	head  uint64
	entry int
}

// byKey returns the entries' positions in the order of their keys.
func (p *pile) byKey() []rank {
	places := p.differingPlaces()
	ranks := make([]rank, len(p.entries))
	var counts [8][256]int
	for i := range ranks {
		key, head := p.key(i), uint64(0)
		for n, place := range places {
			b := byteAt(key, place)
			head |= uint64(b) << (56 - 8*n)
			counts[n][b]++
		}
		ranks[i] = rank{head, i}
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
			slices.SortFunc(rest[:tied], func(a, b rank) int { return strings.Compare(p.key(a.entry), p.key(b.entry)) })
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
func (p *pile) differingPlaces() (places []int) {
	var some, all [40]byte
	shortest := len(all)
	for i := range all {
		all[i] = 0xff
	}
	for entry := range p.entries {
		key := p.key(entry)
		shortest = min(shortest, len(key))
		for i := range min(len(key), len(all)) {
			some[i], all[i] = some[i]|key[i], all[i]&key[i]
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
