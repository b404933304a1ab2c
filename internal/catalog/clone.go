package catalog

import (
	"github.com/tidwall/btree"

	"github.com/isola/isola/internal/mvcc"
)

// Clone returns a keeper of the same definitions, for a database that started from an image of
// the catalog's own.
func (c *Catalog) Clone(db *mvcc.DB) *Keeper {
	d := emptyDraft()
	c.databases.Scan(func(name string, database *Database) bool {
		d.databases.Set(name, database)
		return true
	})
	c.accounts.Scan(func(key string, a *Account) bool {
		d.accounts.Set(key, a)
		return true
	})
	c.tables.Scan(func(_ string, original *Table) bool {
		t := *original
		t.Indexes = make([]*Index, len(original.Indexes))
		for i, ix := range original.Indexes {
			t.Indexes[i] = new(*ix)
			t.Indexes[i].Data = db.Index(ix.ID)
		}
		t.Link()
		d.PutTable(&t)
		return true
	})
	k := &Keeper{}
	k.latest.Store(d.Catalog)
	return k
}

func emptyDraft() *Draft {
	return &Draft{Catalog: &Catalog{
		new(btree.Map[string, *Database]), new(btree.Map[string, *Table]),
		new(btree.Map[string, *Table]), new(btree.Map[string, *Table]), new(btree.Map[string, *Account]),
	}}
}
