// Package schedule judges an interleaving of transactions by the textbook definitions, and gives
// the reason for each verdict.
//
//	s, err := schedule.Parse("r1(X), r2(X), w1(X), w2(X)")
//	if err != nil {
//		return err
//	}
//	r := s.Analyze()
//	fmt.Println(r.ConflictSerializable.Verdict, r.ConflictSerializable.Reason)
//
// A step is an operation's index in the schedule. Steps count from 0, except in sentences meant
// for people, where they count from 1.
//
// A transaction with no commit or abort is still running when the schedule stops, and ends some
// time later. Serializability, lost updates and skews take it to commit, and ignore transactions
// that abort.
//
// The package is theory alone: there is one copy of each item, and no database behind it.
package schedule

import (
	"math"
	"strconv"

	"github.com/isola/isola/internal/graph"
)

// A Txn is a transaction's number.
type Txn int64

func (t Txn) String() string { return "T" + strconv.FormatInt(int64(t), 10) }

// A Kind is what an operation does, as its letter.
type Kind byte

// The kinds of operation.
const (
	Read   Kind = 'r'
	Write  Kind = 'w'
	Commit Kind = 'c'
	Abort  Kind = 'a'
)

// An Op is an operation. A commit or an abort has no item.
type Op struct {
	Kind Kind
	Txn  Txn
	Item string
}

func (o Op) String() string {
	number := strconv.FormatInt(int64(o.Txn), 10)
	if o.Item == "" {
		return string(o.Kind) + number
	}
	return string(o.Kind) + number + "(" + o.Item + ")"
}

// A Schedule is a sequence of operations in which nothing follows its own transaction's ending.
// It is immutable.
type Schedule struct {
	ops      []op
	txns     []txn // by ascending number
	items    []string
	accesses []access // an item's are adjacent

	stepsOfItem, stepsOfTxn       graph.Buckets
	accessesOfItem, accessesOfTxn graph.Buckets
}

// Inside the package, steps, transactions, items and accesses are all int32 indexes.
const (
	none  = -1            // less than any index
	never = math.MaxInt32 // later than any step
)

type op struct {
	kind              Kind
	txn, item, access int32
}

type txn struct {
	number  Txn
	end     int32 // the step that commits or aborts it, or never
	aborted bool
}

// Len returns the number of operations.
func (s *Schedule) Len() int { return len(s.ops) }

// Op returns the operation at a step.
func (s *Schedule) Op(step int) Op {
	o := s.ops[step]
	if o.item == none {
		return Op{Kind: o.kind, Txn: s.txns[o.txn].number}
	}
	return Op{o.kind, s.txns[o.txn].number, s.items[o.item]}
}

// txnAt returns the transaction that takes a step.
func (s *Schedule) txnAt(step int32) *txn { return &s.txns[s.ops[step].txn] }

func (s *Schedule) numbers(txns []int32) []Txn {
	numbers := make([]Txn, len(txns))
	for i, t := range txns {
		numbers[i] = s.txns[t].number
	}
	return numbers
}
