package session

import (
	"cmp"

	"github.com/isola/isola/internal/bytesize"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/store"
)

// Memory holds an instance's limits. Zero stands for the default.
type Memory struct {
	// Cache is for what is held of a data directory: rows, index entries and the store's buffers.
	Cache bytesize.Size
	// Query is for the rows that one statement holds.
	Query bytesize.Size
	// Versions is for the later changes that a snapshot holds back.
	Versions bytesize.Size
}

// DefaultMemory is what an instance has unless its options say otherwise.
var DefaultMemory = Memory{Cache: bytesize.G, Query: 2 * bytesize.G, Versions: bytesize.G}

// Or fills the limits that are zero from other.
func (m Memory) Or(other Memory) Memory {
	return Memory{cmp.Or(m.Cache, other.Cache), cmp.Or(m.Query, other.Query), cmp.Or(m.Versions, other.Versions)}
}

// divideCache leaves an eighth for building an index and for the store's compactions.
func (m Memory) divideCache() (buffers, segments int64) {
	size := int64(m.Cache)
	buffers = min(size/8, store.Memory)
	return buffers, size - size/8 - buffers
}

// Memory returns the instance's limits.
func (in *Instance) Memory() Memory { return in.memory }

// Resident returns the bytes of rows and index entries in the cache, and the number of evictions.
func (in *Instance) Resident() (bytes, evictions int64) { return in.data.Resident() }

func (s *Session) budget() expr.Budget {
	in := s.instance
	return expr.Budget{
		Limit:    int64(in.memory.Query),
		Exceeded: func() { s.Interrupt(sqlerr.QueryTooLarge.New(in.memory.Query.String())) },
		Evicts: func() bool {
			_, evictions := in.Resident()
			return evictions > 0
		},
	}
}
