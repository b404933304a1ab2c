package isola

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"
)

const (
	firstBackoff   = 200 * time.Microsecond
	longestBackoff = 200 * time.Millisecond
	// patience bounds the retries under a context without a deadline.
	patience = time.Minute
)

// RunTx runs fn in a transaction and commits it. If fn returns an error or panics, it rolls back.
//
// After an error for which [IsRetryable] holds, it pauses for a random, growing time and runs the
// whole transaction again, until the context ends or, if that has no deadline, for a minute. So fn
// must return its statements' errors, and do nothing outside the transaction that cannot be repeated.
//
// It works with any driver.
func RunTx(ctx context.Context, db *sql.DB, opts *sql.TxOptions, fn func(*sql.Tx) error) error {
	_, hasDeadline := ctx.Deadline()
	started := time.Now()
	for attempts, backoff := 1, firstBackoff; ; attempts, backoff = attempts+1, min(2*backoff, longestBackoff) {
		err := attempt(ctx, db, opts, fn)
		if !IsRetryable(err) {
			return err
		}
		if !hasDeadline && time.Since(started) > patience {
			return fmt.Errorf("isola: giving up after %d attempts: %w", attempts, err)
		}
		select {
		case <-time.After(rand.N(backoff)):
		case <-ctx.Done():
		}
		if ctx.Err() != nil {
			return fmt.Errorf("isola: %w after %d attempts: %w", ctx.Err(), attempts, err)
		}
	}
}

func attempt(ctx context.Context, db *sql.DB, opts *sql.TxOptions, fn func(*sql.Tx) error) error {
	tx, err := db.BeginTx(ctx, opts)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // after Commit it does nothing
	if err = fn(tx); err == nil {
		err = tx.Commit()
	}
	if errors.Is(err, sql.ErrTxDone) && ctx.Err() != nil { // database/sql has rolled it back
		return ctx.Err()
	}
	return err
}
