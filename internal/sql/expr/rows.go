package expr

import "github.com/isola/isola/internal/value"

const chunkRows = 1024

// Rows holds rows of one width in chunks, so that growing copies little.
type Rows struct {
	Width int
	// Budget is charged for them.
	Budget *Budget

	held   Holding
	count  int
	chunks [][]value.Value
}

// Rows returns an empty list for rows of a width.
func (s *State) Rows(width int) Rows { return Rows{Width: width, Budget: &s.Memory} }

// Len returns the number of rows.
func (r *Rows) Len() int { return r.count }

// Add appends a copy of the row's first Width values.
func (r *Rows) Add(row []value.Value) {
	if r.count == len(r.chunks)*chunkRows { // the first chunk starts empty, as most hold few rows
		r.chunks = append(r.chunks, make([]value.Value, 0, min(r.count, chunkRows)*r.Width))
	}
	last := &r.chunks[len(r.chunks)-1]
	*last = append(*last, row[:r.Width]...)
	r.count++
	r.Budget.Hold(&r.held, (*last)[len(*last)-r.Width:])
}

// Changed follows the filling of a row that was added blank.
func (r *Rows) Changed(i int) { r.Budget.HoldStrings(&r.held, r.At(i)) }

// At returns a row, to read or to change until the next Add.
func (r *Rows) At(i int) []value.Value {
	start := int(uint(i)%chunkRows) * r.Width
	return r.chunks[uint(i)/chunkRows][start : start+r.Width]
}

// Disown stops counting the rows so far, which their last readers are about to drop.
func (r *Rows) Disown() { r.Budget.Release(&r.held) }

// Reset drops the rows, and keeps the memory of the first chunk.
func (r *Rows) Reset() {
	if r.count > 0 {
		r.Budget.Release(&r.held)
		clear(r.chunks[0])
		clear(r.chunks[1:])
		r.count, r.chunks = 0, append(r.chunks[:0], r.chunks[0][:0])
	}
}
