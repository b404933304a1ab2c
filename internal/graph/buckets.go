package graph

// Buckets are lists of numbers packed into one slice, which spares an allocation for each list.
type Buckets struct {
	starts  []int32 // bucket k is members[starts[k]:starts[k+1]]
	members []int32
}

// Group puts each number below members in the bucket that key names, or in none if that is
// negative. Every bucket is in ascending order.
func Group(buckets, members int, key func(member int32) int32) Buckets {
	starts := make([]int32, buckets+1)
	for m := range int32(members) {
		if k := key(m); k >= 0 {
			starts[k]++
		}
	}
	for k := range buckets {
		starts[k+1] += starts[k]
	}
	// Each entry now marks its bucket's end, and filling backwards moves it to the start.
	packed := make([]int32, starts[buckets])
	for m := int32(members) - 1; m >= 0; m-- {
		if k := key(m); k >= 0 {
			starts[k]--
			packed[starts[k]] = m
		}
	}
	return Buckets{starts, packed}
}

// Len returns the number of buckets.
func (b Buckets) Len() int { return len(b.starts) - 1 }

// Of returns a bucket, which the caller must not change.
func (b Buckets) Of(k int32) []int32 { return b.members[b.starts[k]:b.starts[k+1]] }
