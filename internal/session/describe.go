package session

import (
	"fmt"
	"slices"
	"strings"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/lock"
	"github.com/isola/isola/internal/mvcc"
	"github.com/isola/isola/internal/value"
)

// DescribeMode names the way in which a lock is held, such as "X next-key".
func (in *Instance) DescribeMode(l lock.Lock) string { return in.rules.DescribeMode(l) }

// DescribeResource names what is locked, such as "item.PRIMARY (1)".
func (in *Instance) DescribeResource(r lock.Resource) string {
	switch r.Space {
	case isolation.SpaceTable:
		_, table, _ := strings.Cut(r.Key, "\x00")
		return "table " + table
	case isolation.SpaceDatabase:
		return "database " + r.Key
	case isolation.SpaceSnapshot:
		return "a safe snapshot"
	case isolation.SpaceName:
		return "'" + r.Key + "'"
	}
	switch t, ix := in.keeper.Latest().IndexByID(mvcc.ID(r.Space)); {
	case t == nil:
		return "a temporary table"
	case r.Key == "":
		return "table " + t.Name.Table
	case ix.Name == "":
		return t.Name.Table + " (" + describeRow(t, ix, r.Key) + ")"
	case r.Key == mvcc.End:
		return t.Name.Table + "." + ix.Name + " (end)"
	default:
		return t.Name.Table + "." + ix.Name + " (" + describeEntry(t, ix, r.Key) + ")"
	}
}

// describeRow names a row of a hidden index by its primary key, or else by its number.
func describeRow(t *catalog.Table, rows *catalog.Index, key string) string {
	primary := slices.IndexFunc(t.Indexes, func(ix *catalog.Index) bool { return ix.Primary })
	versions := rows.Data.Versions(key)
	if primary < 0 || len(versions) == 0 {
		return fmt.Sprint("row ", value.KeyInt(key))
	}
	var shown []string
	values := make([]value.Value, len(t.Columns))
	t.Decode(versions[0], values, t.Fields)
	for _, p := range t.Indexes[primary].Parts {
		shown = append(shown, t.Columns[p.Column].Name+" = "+values[p.Column].String())
	}
	return strings.Join(shown, ", ")
}

// describeEntry gives an entry's key as values. A collation's keys cannot be read back, so they
// come from a version of the row that has the entry.
func describeEntry(t *catalog.Table, ix *catalog.Index, key string) string {
	entry, _, err := ix.Data.Get(key, mvcc.AnyRecord)
	if ix.Hidden() || err != nil {
		return fmt.Sprint("row ", value.KeyInt(key))
	}
	rowKey, values := ix.RowKey(key, entry), make([]value.Value, len(t.Columns))
	for _, row := range ix.Rows.Data.Versions(rowKey) {
		if t.Decode(row, values, t.Fields); t.Entry(ix, values, rowKey, nil).Key == key {
			var shown []string
			for _, p := range t.KeyParts(ix) {
				shown = append(shown, values[p.Column].String())
			}
			return strings.Join(shown, ", ")
		}
	}
	return "a deleted entry"
}
