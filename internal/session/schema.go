package session

import (
	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/sql/ddl"
	"github.com/isola/isola/internal/sqlerr"
)

// schemaState is what a session has done to the schema and to sequences.
type schemaState struct {
	pending ddl.Pending
	// moved is set once the transaction has moved a sequence.
	moved bool
	// current holds the number that the session last had of each sequence, by the sequence's
	// Number, and last is the sequence that it last drew from.
	current map[uint64]int64
	last    *catalog.Table
}

// catalog returns the latest committed definitions, with the session's own changes.
func (s *Session) catalog() *catalog.Catalog { return s.schema.pending.Catalog(s.instance.keeper) }

// commitSchema commits a transaction together with its schema changes. A number that it has drawn
// from a sequence is never drawn again after that, even if it wrote no row.
func (s *Session) commitSchema(txn isolation.Txn) error {
	unsaved := s.schema.moved && !txn.Data().Wrote()
	s.schema.moved = false
	if err := s.schema.pending.Commit(s.instance.keeper, txn); err != nil {
		s.rollbackSchema()
		return err
	}
	if unsaved {
		if err := s.instance.data.SaveCounters(); err != nil {
			return sqlerr.CommitUnknown.New(err)
		}
	}
	s.instance.noteCommit()
	return nil
}

func (s *Session) rollbackSchema() {
	s.rollbackSchemaTo(0)
	s.schema.pending.Rollback(s.temporary)
}

func (s *Session) markSchema() int { return s.schema.pending.Mark() }

func (s *Session) rollbackSchemaTo(mark int) {
	if mark < s.markSchema() {
		s.schema.pending.UndoTo(mark, s.temporary)
		s.epoch++ // a temporary table may have come or gone
	}
}
