package exec

import (
	"math/bits"

	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/mvcc"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

// A HashJoin is the inner side of a join, or the table of a correlated subquery. It reads its rows
// once in an execution, and then yields for each outer row those whose keys hash as the probe does,
// in the order read. The equalities are still to be tested.
type HashJoin struct {
	State *expr.State
	// Rows does not depend on the outer row. It fills Places and, unless that is nil, Row's key.
	Rows   Source
	Places []*value.Value
	Row    *isolation.Row
	// Keys are computed from a row, and Probe from the outer one.
	Keys, Probe []expr.Expr
}

// A hashTable chains rows by the top bits of their hashes. Its links are row numbers plus one.
type hashTable struct {
	rows    expr.Rows
	entries []hashEntry
	heads   []uint32
	shift   int
}

type hashEntry struct{ hash, next uint32 }

func (t *hashTable) link() {
	size := bits.Len(uint(len(t.entries)))
	t.heads, t.shift = make([]uint32, 1<<size), 32-size
	for i := len(t.entries); i > 0; i-- {
		e := &t.entries[i-1]
		e.next, t.heads[e.hash>>t.shift] = t.heads[e.hash>>t.shift], uint32(i)
	}
}

// hashOf fails to be ok for a NULL, which equals nothing.
func hashOf(keys []expr.Expr) (_ uint32, ok bool, _ error) {
	var hash uint64
	for i := range keys {
		v, err := keys[i].Eval()
		if err != nil || v.IsNull() {
			return 0, false, err
		}
		hash = value.Hash(hash, v, keys[i].Type.Collation)
	}
	return uint32(hash >> 32), true, nil
}

func (j *HashJoin) builder() func() (*hashTable, error) {
	var t *hashTable
	row := make([]value.Value, len(j.Places), len(j.Places)+1)
	if j.Row != nil {
		row = append(row, value.Null)
	}
	gather := j.Rows(func() error {
		hash, ok, err := hashOf(j.Keys)
		if !ok {
			return err
		}
		for i, place := range j.Places {
			row[i] = *place
		}
		if j.Row != nil {
			row[len(j.Places)] = value.String(j.Row.Key)
		}
		t.rows.Add(row)
		t.entries = append(t.entries, hashEntry{hash: hash})
		return nil
	})
	return func() (*hashTable, error) {
		defer func() { t = nil }()
		t = &hashTable{rows: j.State.Rows(len(row))}
		err := gather()
		t.link()
		return t, err
	}
}

// Source yields the current outer row's likely partners.
func (j *HashJoin) Source(next Step) Step {
	table := expr.Once(j.State, j.builder())
	return func() error {
		t, err := table()
		if err != nil || len(t.entries) == 0 {
			return err
		}
		hash, ok, err := hashOf(j.Probe)
		if !ok {
			return err
		}
		for link, met := t.heads[hash>>t.shift], 1; link != 0 && err == nil; link, met = t.entries[link-1].next, met+1 {
			if met%interruptEvery == 0 {
				err = j.State.Interrupted()
			}
			if err != nil || t.entries[link-1].hash != hash {
				continue
			}
			row := t.rows.At(int(link - 1))
			for i, place := range j.Places {
				*place = row[i]
			}
			if j.Row != nil {
				j.Row.Key = row[len(j.Places)].Str()
			}
			err = next()
		}
		return err
	}
}

const (
	// interruptEvery is how many rows of one chain pass between checks for a cancelled statement.
	interruptEvery = 16
	// searchCost is how many rows can be hashed in the time of a search of an index or a fetch of a
	// row, doubled because as many are likely to follow as there have been.
	searchCost = 32
	// The detector learns from a nested loop which rows a join wants, and from a hash table nothing.
	// So an observed loop goes on until it has run or scanned this much.
	observedRuns, observedRows = 512, 1 << 20
)

// A Switch reads a table directly for the first outer rows of an execution, and from a hash table
// once they have cost about as much as building one. So no estimate can make a join quadratic, and a
// small one reads, and locks, just what a nested loop does.
type Switch struct {
	State          *expr.State
	Direct, Hashed Source
	// Scan is what Direct reads.
	Scan *TableScan
	// Searches is set if Direct searches an index for the outer row. Hashed then reads more of the
	// table, so it is only for reads that leave no trace.
	Searches bool
}

// Source yields the current outer row's partners.
func (s *Switch) Source(next Step) Step {
	direct, hashed := s.Direct(next), s.Hashed(next)
	var runs int
	var switched bool
	start := expr.Once(s.State, func() (struct{}, error) {
		runs, switched, s.Scan.seen = 0, false, 0
		return struct{}{}, nil
	})
	return func() error {
		_, err := start()
		if runs++; !switched && runs > 1 && runs&(runs-1) == 0 {
			switched, err = s.pays(runs)
		}
		switch {
		case err != nil:
			return err
		case switched:
			return hashed()
		}
		return direct()
	}
}

func (s *Switch) pays(runs int) (bool, error) {
	table := s.Scan.Index.Rows.Data
	if !s.Searches {
		enough := ManyRows
		if s.Scan.Request.Reading != nil && runs < observedRuns {
			enough = observedRows
		}
		rows, err := table.Count(mvcc.Everything, enough/runs)
		return rows*runs >= enough, err
	}
	if runs+s.Scan.seen < ManyRows || s.Scan.traced() {
		return false, nil
	}
	spent := searchCost * (runs + s.Scan.seen)
	rows, err := table.Count(mvcc.Everything, spent)
	return rows < spent, err
}
