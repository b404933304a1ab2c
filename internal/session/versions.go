package session

import (
	"errors"
	"slices"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/inspect"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/mvcc"
	"github.com/isola/isola/internal/value"
)

// A Speller writes a value as a client would show it.
type Speller func(value.Value, value.Type) string

// Tables returns a database's committed tables, each with its first rows and keys. It looks into
// the sessions, so none may be running.
func (in *Instance) Tables(database string, limit int, spell Speller) (all []inspect.Table) {
	readers := slices.DeleteFunc(in.allSessions(), func(s *Session) bool { return s.txn == nil || !s.InTransaction() })
	for _, t := range in.keeper.Latest().Tables(database) {
		if !t.IsBase() {
			continue
		}
		shown := inspect.Table{Name: t.Name.Table}
		for _, c := range t.Columns {
			if !c.Hidden {
				shown.Columns = append(shown.Columns, c.Name)
			}
		}
		for _, ix := range t.Indexes {
			keys, more := firstKeys(ix.Data, limit)
			index := inspect.Index{Name: ix.Name}
			for _, key := range keys {
				if index.Keys = append(index.Keys, describeKey(t, ix, key)); ix.Clustered() {
					shown.Rows, shown.More = append(shown.Rows, versionsOf(t, ix.Data.Chain(key), readers, spell)), more
				}
			}
			shown.Indexes = append(shown.Indexes, index)
		}
		all = append(all, shown)
	}
	return all
}

func firstKeys(ix *mvcc.Index, limit int) (keys []string, more bool) {
	err := ix.Each(mvcc.Everything, mvcc.AnyRecord, func(e mvcc.Entry) error {
		if len(keys) == limit {
			return isolation.ErrStop
		}
		keys = append(keys, e.Key)
		return nil
	})
	return keys, errors.Is(err, isolation.ErrStop)
}

func versionsOf(t *catalog.Table, chain []mvcc.Version, readers []*Session, spell Speller) inspect.Row {
	row := make(inspect.Row, len(chain), len(chain)+1)
	values := make([]value.Value, len(t.Columns))
	for i, v := range chain {
		if row[i].Deleted, row[i].Committed = v.Deleted, !v.Writer.Active(); v.Writer != nil && v.Writer.Journal != nil {
			header, _ := v.Writer.Journal.Read(0)
			row[i].Writer = header.Session
		}
		if v.Deleted {
			continue
		}
		t.Decode(v.Value, values, t.Fields)
		for j, c := range t.Columns {
			if !c.Hidden {
				row[i].Values = append(row[i].Values, spell(values[j], c.Type))
			}
		}
	}
	for _, s := range readers {
		view := s.txn.NextView()
		i := slices.IndexFunc(chain, func(v mvcc.Version) bool { return view.Sees(v.Writer) })
		if i < 0 {
			i, row = len(chain), row[:len(chain)+1]
		}
		row[i].SeenBy = append(row[i].SeenBy, s.ID())
	}
	return row
}
