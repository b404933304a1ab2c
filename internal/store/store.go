// Package store keeps ordered bytes durably: apply a batch, scan a range. It knows nothing of
// tables or transactions, and nothing else knows that Pebble stands behind it.
package store

import (
	"context"
	"iter"
)

// A Store is a durable ordered map, safe for concurrent use.
type Store interface {
	// NewBatch starts a group of writes that land together or not at all.
	// NewBatch makes room for about size bytes.
	NewBatch(size int) Batch
	// Scan visits the keys in [low, high) in order until visit returns false. The slices are
	// valid only during the call.
	Scan(low, high []byte, reverse bool, visit func(key, value []byte) bool) error
	// Load durably sets many keys, which come in ascending order, for less than a batch would cost.
	// It fails as Batch.Commit does.
	Load(pairs iter.Seq2[[]byte, []byte]) error
	// Backup makes a missing or empty directory a data directory that holds what is durable now.
	// Writes may go on meanwhile.
	Backup(ctx context.Context, dir string) error
	// Failure returns what has made the store refuse writes, if anything.
	Failure() error
	Close() error
}

// A Batch collects writes. It copies its arguments.
type Batch interface {
	Set(key, value []byte)
	Delete(key []byte)
	DeleteRange(low, high []byte)
	// Commit applies the writes, returns once they are durable, and ends the batch. After an
	// error the writes may or may not survive, scans do not show them, and every later commit fails.
	Commit() error
}
