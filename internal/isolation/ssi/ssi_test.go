package ssi

import (
	"errors"
	"fmt"
	"testing"

	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/mvcc"
	"github.com/isola/isola/internal/sqlerr"
)

type fixture struct {
	*testing.T
	Tracker
	table isolation.Index
}

func (f *fixture) begin() *Txn {
	return f.Begin(nil, false, func() mvcc.View { return mvcc.Latest(nil) })
}

func (f *fixture) read(t *Txn, key string) {
	r := mvcc.Range{Low: key, High: mvcc.After(key)}
	t.StartScan(&f.table, r)
	t.EndScan(r)
}

func (f *fixture) writeAndCommit(t *Txn, key string) {
	if err := errors.Join(t.Inserted(&f.table, key), t.Prepare(nil)); err != nil {
		f.Fatal(err)
	}
	t.End(true)
}

func TestMarksStayBoundedBesideALongTransaction(t *testing.T) {
	f := &fixture{T: t, table: isolation.Index{Data: &mvcc.Index{}}}
	long, skewed := f.begin(), f.begin()
	f.read(long, "x")
	f.read(skewed, "y")
	f.writeAndCommit(skewed, "x")
	for i := range 3 * (maxCommitted + maxRanges) {
		short, key := f.begin(), fmt.Sprint("k", i)
		f.read(short, key)
		f.writeAndCommit(short, key)
	}
	if len(f.committed) > maxCommitted || len(f.summary.marks[0].ranges) > maxRanges {
		t.Errorf("%d transactions and %d ranges are kept", len(f.committed), len(f.summary.marks[0].ranges))
	}
	if err := long.Inserted(&f.table, "y"); !errors.Is(err, sqlerr.NotSerializable) {
		t.Errorf("write skew with a summarized transaction: got %v", err)
	}
	if long.End(false); len(f.committed) > 0 || f.summary != nil {
		t.Error("marks outlive the last transaction that overlaps them")
	}
}

func TestNeighbouringKeysDoNotConflict(t *testing.T) {
	f := &fixture{T: t, table: isolation.Index{Data: &mvcc.Index{}}}
	a, b := f.begin(), f.begin()
	f.read(a, "k1")
	f.read(b, "k2")
	f.writeAndCommit(a, "k1")
	f.writeAndCommit(b, "k2")
}
