package exec

import (
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

// A FullJoin keeps the rows of both sides that have no partner. It holds the right side in a hash table.
type FullJoin struct {
	State       *expr.State
	Left, Right JoinSide
	On          expr.Eval // may be nil
	// OnlyRight drops the left side's rows that have no partner.
	OnlyRight bool
}

// A JoinSide is rows that fill Places. Partners have equal Keys.
type JoinSide struct {
	Rows   Source
	Places []*value.Value
	Keys   []expr.Expr
}

func (s *JoinSide) fill(row []value.Value) {
	for i, place := range s.Places {
		*place = row[i]
	}
}

// Source yields the left side's rows, with their partners, and then what remains of the right side.
func (j *FullJoin) Source(next Step) Step {
	var t *hashTable
	var paired []bool
	row, nulls := make([]value.Value, len(j.Right.Places)), make([]value.Value, len(j.Left.Places)+len(j.Right.Places))
	gather := j.Right.Rows(func() error {
		for i, place := range j.Right.Places {
			row[i] = *place
		}
		hash, _, err := hashOf(j.Right.Keys)
		t.rows.Add(row)
		t.entries = append(t.entries, hashEntry{hash: hash})
		return err
	})
	probe := j.Left.Rows(func() error {
		if found, err := j.pair(t, paired, next); err != nil || found || j.OnlyRight {
			return err
		}
		j.Right.fill(nulls)
		return next()
	})
	return func() error {
		defer func() {
			t.rows.Reset()
			t, paired = nil, nil
		}()
		t = &hashTable{rows: j.State.Rows(len(row))}
		if err := gather(); err != nil {
			return err
		}
		t.link()
		paired = make([]bool, len(t.entries))
		if j.OnlyRight && len(paired) == 0 {
			return nil
		}
		err := probe()
		for i := 0; err == nil && i < len(paired); i++ {
			if !paired[i] {
				j.Left.fill(nulls)
				j.Right.fill(t.rows.At(i))
				err = next()
			}
		}
		return err
	}
}

// pair yields the partners of the left side's current row.
func (j *FullJoin) pair(t *hashTable, paired []bool, next Step) (found bool, _ error) {
	hash, ok, err := hashOf(j.Left.Keys)
	if !ok || len(t.entries) == 0 {
		return false, err
	}
	for link := t.heads[hash>>t.shift]; link != 0 && err == nil; link = t.entries[link-1].next {
		if t.entries[link-1].hash != hash {
			continue
		}
		j.Right.fill(t.rows.At(int(link - 1)))
		holds := value.Bool(true)
		if err = j.State.Interrupted(); err == nil && j.On != nil {
			holds, err = j.On()
		}
		if err == nil && holds.IsTrue() {
			found, paired[link-1] = true, true
			err = next()
		}
	}
	return found, err
}
