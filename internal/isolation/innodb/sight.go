package innodb

import (
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/mvcc"
)

// Sight counts locking scans at READ UNCOMMITTED as dirty too, since they may pass over a locked
// row on the strength of its uncommitted version.
func (t *txn) Sight(s *isolation.Scan) (isolation.Sight, mvcc.View) {
	if t.level == isolation.ReadUncommitted {
		return isolation.OfUncommitted, mvcc.View{}
	}
	if _, locking := t.strengthFor(s.Intent); locking && t.gaps {
		return isolation.OfFrozen, mvcc.View{}
	} else if locking {
		return isolation.OfCommitted, mvcc.View{}
	}
	return isolation.OfSnapshot, t.view()
}

func (t *txn) NextView() mvcc.View {
	if t.level == isolation.ReadUncommitted {
		return mvcc.Dirty
	}
	if _, locking := t.strengthFor(isolation.Read); locking || t.snapshot == nil {
		return mvcc.Latest(t.data)
	}
	return t.snapshot.View
}
