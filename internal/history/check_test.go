package history

import (
	"fmt"
	"testing"
)

const x, y = 1, 2

func put(key, value int) Step           { return Step{Key: key, Value: value} }
func get(key int, list ...int) Step     { return Step{Reads: []Read{{Key: key, List: list}}} }
func getLocked(key int) Step            { return Step{Reads: []Read{{Key: key, Locked: true}}} }
func told(o Outcome, steps ...Step) Txn { return Txn{Steps: steps, Outcome: o, Began: 1, Ended: 2} }
func done(steps ...Step) Txn            { return told(Acknowledged, steps...) }

func TestEachAnomalyBreaksThePromisesThatForbidIt(t *testing.T) {
	const never = Serializable + 1
	type lists = map[int][]int
	both := done(put(x, 1), put(y, 2))
	for _, tc := range []struct {
		name  string
		from  Promise
		final lists
		txns  []Txn
	}{
		{"", never, lists{x: {1}, y: {2}}, []Txn{both, done(get(x, 1), get(y, 2)), done(get(x), get(y))}},
		{"", never, lists{x: {1}}, []Txn{told(Unknown, put(x, 1)), told(Unknown, put(x, 2)), done(get(x, 1))}},
		{"lost write", OrderedWrites, lists{}, []Txn{both}},
		{"lost write", OrderedWrites, lists{x: {1}}, []Txn{told(Unknown, both.Steps...)}},
		{"refused write kept", OrderedWrites, lists{x: {1}}, []Txn{told(Refused, put(x, 1))}},
		{"refused write kept", OrderedWrites, lists{x: {1}}, []Txn{done(Step{Key: x, Value: 1, Undone: true})}},
		{"garbage", OrderedWrites, lists{x: {1, 1}}, []Txn{done(put(x, 1))}},
		{"garbage", OrderedWrites, lists{}, []Txn{done(get(x, 7))}},
		{"own write missed", OrderedWrites, lists{x: {1}}, []Txn{done(put(x, 1), get(x))}},
		{"G0", OrderedWrites, lists{x: {1, 3}, y: {4, 2}}, []Txn{both, done(put(x, 3), put(y, 4))}},
		{"G0", OrderedWrites, lists{x: {1, 3, 2}}, []Txn{done(put(x, 1), put(x, 2)), done(put(x, 3))}},
		{"lost update", OrderedWrites, lists{x: {1, 2}}, []Txn{done(put(x, 1)), done(getLocked(x), put(x, 2))}},
		{"G1a", StatementSnapshots, lists{}, []Txn{told(Refused, put(x, 1)), done(get(x, 1))}},
		{"G1b", StatementSnapshots, lists{x: {1, 2}}, []Txn{done(put(x, 1), put(x, 2)), done(get(x, 1))}},
		{"G1c", StatementSnapshots, lists{x: {1}, y: {2}}, []Txn{done(put(x, 1), get(y, 2)), done(put(y, 2), get(x, 1))}},
		{"incompatible order", StatementSnapshots, lists{x: {1, 2}}, []Txn{done(put(x, 1)), done(put(x, 2)), done(get(x, 2))}},
		{"G-single", StatementSnapshots, lists{x: {1}, y: {2}}, []Txn{both, done(get(x, 1), get(y))}},
		{"G-single in real time", StatementSnapshots, lists{x: {1}, y: {2}}, []Txn{both, {[]Step{get(x)}, Acknowledged, 3, 4}}},
		{"G-single", OneSnapshot, lists{x: {1}, y: {2}}, []Txn{both, done(get(x), get(y, 2))}},
		{"lost update", SnapshotIsolation, lists{x: {1, 2}}, []Txn{done(put(x, 1)), done(get(x), put(x, 2))}},
		{"G2", Serializable, lists{x: {1}, y: {2}}, []Txn{done(get(y), put(x, 1)), done(get(x), put(y, 2))}},
	} {
		for p := range never {
			var got, want string
			if a := Check(p, tc.txns, tc.final); a != nil {
				got = a.Name
			}
			if p >= tc.from {
				want = tc.name
			}
			if got != want {
				t.Errorf("promise %d, %+v: got %q, want %q", p, tc.txns, got, want)
			}
		}
	}
}

func BenchmarkCheck(b *testing.B) {
	for _, n := range []int{10_000, 1_000_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			txns, final := make([]Txn, n), map[int][]int{}
			for i := range txns {
				key := i / 10
				txns[i] = Txn{[]Step{get(key, final[key]...), put(key, i+1)}, Acknowledged, int64(2 * i), int64(2*i + 1)}
				final[key] = append(final[key], i+1)
			}
			for b.Loop() {
				if a := Check(SnapshotIsolation, txns, final); a != nil {
					b.Fatal(a)
				}
			}
		})
	}
}
