package embedded

import (
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

const (
	// batchBytes is about how much of a result a stream holds at a time.
	batchBytes = 256 << 10
	valueBytes = 32
)

// A stream is a statement on a goroutine of its own, which stops after each batch of rows. It runs
// only while a holder of the connection's mutex waits for it, so the two share everything.
//
// It is not an iter.Pull, which kills the process if its callers differ in runtime.LockOSThread, as
// a package's init and database/sql's own goroutines do.
type stream struct {
	turn  chan struct{}
	bytes int // in this batch
	fate  fate
}

// A fate is what becomes of the rows that a statement has yet to make.
type fate uint8

const (
	keep    fate = iota // all of them
	batch               // a batch at a time
	drop                // none
	abandon             // none, and the statement fails
)

// start runs the statement to the end of its first batch.
func (r *rows) start() {
	r.conn.streaming, r.turn, r.fate = r, make(chan struct{}), batch
	go func() {
		_, r.err = r.statement.run(collector{r})
		r.conn.streaming = nil
		r.turn <- struct{}{}
	}()
	<-r.turn
}

// handOver lets the other side run until it hands back.
func (s *stream) handOver() {
	s.turn <- struct{}{}
	<-s.turn
}

// refill gets the next batch, if this one has been read.
func (r *rows) refill() {
	if r.next == len(r.values) && len(r.later) == 0 && r.conn.streaming == r {
		clear(r.values)
		r.values, r.next, r.bytes = r.values[:0], 0, 0
		r.handOver()
	}
}

// finish runs the statement to its end, which frees the session for another.
func (r *rows) finish(f fate) {
	r.fate = f
	r.handOver()
}

// A collector is the session.Sink that fills rows.
type collector struct{ *rows }

func (c collector) Columns(columns []expr.Column) error {
	if c.fate < drop {
		c.later = append(c.later, resultStart{columns, len(c.values)})
	}
	return nil
}

func (c collector) Row(row []value.Value) error {
	if c.fate == batch && c.bytes >= batchBytes {
		c.handOver()
	}
	switch c.fate {
	case abandon:
		return c.conn.ended
	case drop:
		return nil
	}
	c.values = append(c.values, row...)
	for i := range row {
		c.bytes += valueBytes + len(row[i].Str())
	}
	return nil
}
