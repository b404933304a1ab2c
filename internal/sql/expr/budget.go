package expr

import (
	"unsafe"

	"github.com/isola/isola/internal/value"
)

// rowOverhead is what an operator keeps for a row beside its values: a place in an order or a hash table.
const rowOverhead = 40

// A Budget counts the memory of the rows that a statement's operators hold. The zero Budget has no limit.
type Budget struct {
	Limit int64
	// Exceeded must make State.Interrupted fail, which every loop over rows asks.
	Exceeded func()
	// Evicts reports whether stored rows have begun to leave memory. A string that is read from one
	// keeps its whole segment there, so from then on none may be held for long.
	Evicts func() bool

	used      int64
	execution uint64
	evicting  bool
}

func (b *Budget) reset() {
	b.used, b.execution = 0, b.execution+1
	b.refresh()
}

func (b *Budget) refresh() { b.evicting = b.evicting || b.Evicts != nil && b.Evicts() }

// Evicting is what Evicts has lately said.
func (b *Budget) Evicting() bool { return b.evicting }

// A Holding is one operator's part of a budget. It ends with the execution, if not before.
type Holding struct {
	bytes     int64
	execution uint64
	rows      int
}

// Hold counts a row that is to be kept.
func (b *Budget) Hold(h *Holding, row []value.Value) {
	if h.execution != b.execution {
		*h = Holding{execution: b.execution}
	}
	b.charge(h, rowOverhead+len(row)*int(unsafe.Sizeof(value.Null)))
	if h.rows++; h.rows%chunkRows == 0 {
		b.refresh()
	}
	b.HoldStrings(h, row)
}

// HoldStrings counts the strings that have been put in a held row, and makes them its own if need be.
func (b *Budget) HoldStrings(h *Holding, row []value.Value) {
	size := 0
	for i := range row {
		if size += len(row[i].Str()); b.evicting {
			row[i] = row[i].Clone()
		}
	}
	b.charge(h, size)
}

func (b *Budget) charge(h *Holding, bytes int) {
	h.bytes += int64(bytes)
	if b.used += int64(bytes); b.used > b.Limit && b.Exceeded != nil {
		b.Exceeded()
	}
}

// Release gives back all that is held.
func (b *Budget) Release(h *Holding) {
	if h.execution == b.execution {
		b.used -= h.bytes
	}
	*h = Holding{}
}
