package catalog

import (
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/tidwall/btree"

	"github.com/isola/isola/internal/mvcc"
)

// The prefixes of the catalog's meta records.
const (
	metaDatabase = "database/"
	metaTable    = "table/"
	metaAccount  = "account/"
)

// A Keeper holds the latest committed catalog.
type Keeper struct {
	changing sync.Mutex
	latest   atomic.Pointer[Catalog]
}

// Load reads the catalog of a database and drops the indexes that no table owns.
func Load(db *mvcc.DB) (*Keeper, error) {
	d := &Draft{Catalog: &Catalog{
		new(btree.Map[string, *Database]), new(btree.Map[string, *Table]),
		new(btree.Map[string, *Table]), new(btree.Map[string, *Account]),
	}}
	err := errors.Join(
		loadAll(db, metaDatabase, d.PutDatabase),
		loadAll(db, metaAccount, d.PutAccount),
		loadAll(db, metaTable, func(t *Table) {
			for _, ix := range t.Indexes {
				ix.Data = db.StoredIndex(ix.ID)
			}
			t.Link()
			d.PutTable(t)
		}))
	if err != nil {
		return nil, fmt.Errorf("reading the catalog: %w", err)
	}
	k := &Keeper{}
	k.latest.Store(d.Catalog)
	return k, db.DropOrphans()
}

func loadAll[T any](db *mvcc.DB, prefix string, put func(*T)) error {
	return db.ScanMeta(prefix, func(record []byte) error {
		item := new(T)
		err := json.Unmarshal(record, item)
		if err == nil {
			put(item)
		}
		return err
	})
}

// Latest returns the current catalog.
func (k *Keeper) Latest() *Catalog { return k.latest.Load() }

// Commit applies an edit to the latest catalog and commits it with the transaction, or rolls the
// transaction back. Edits run one at a time.
func (k *Keeper) Commit(txn *mvcc.Txn, edit func(*Draft) error) error {
	k.changing.Lock()
	defer k.changing.Unlock()
	c := k.Latest()
	d := &Draft{Catalog: &Catalog{c.databases.Copy(), c.tables.Copy(), c.children.Copy(), c.accounts.Copy()}, txn: txn}
	if err := errors.Join(edit(d), d.err); err != nil {
		txn.Rollback()
		return err
	}
	if err := txn.Commit(); err != nil {
		return err
	}
	k.latest.Store(d.Catalog)
	return nil
}

// A Draft is a catalog being changed. What is put in it must not change afterwards.
type Draft struct {
	*Catalog
	txn *mvcc.Txn // nil while loading
	err error
}

func (d *Draft) save(name string, item any) {
	if d.txn != nil {
		record, err := json.Marshal(item)
		d.err = errors.Join(d.err, err)
		d.txn.SetMeta(name, record)
	}
}

// PutDatabase adds or replaces a database.
func (d *Draft) PutDatabase(db *Database) {
	d.databases.Set(db.Name, db)
	d.save(metaDatabase+db.Name, db)
}

// DropDatabase removes a database, whose tables must be gone.
func (d *Draft) DropDatabase(name string) {
	d.databases.Delete(name)
	d.txn.SetMeta(metaDatabase+name, nil)
}

// PutTable adds or replaces a table's definition.
func (d *Draft) PutTable(t *Table) {
	d.unlink(t.Name)
	d.tables.Set(t.Name.key(), t)
	for _, fk := range t.ForeignKeys {
		d.children.Set(fk.Parent.key()+t.Name.key(), t)
	}
	d.save(metaTable+t.Name.key(), t)
}

// DropTable removes a table's definition and leaves its indexes to the caller.
func (d *Draft) DropTable(name Name) {
	d.unlink(name)
	d.txn.SetMeta(metaTable+name.key(), nil)
}

func (d *Draft) unlink(name Name) {
	if old, found := d.tables.Delete(name.key()); found {
		for _, fk := range old.ForeignKeys {
			d.children.Delete(fk.Parent.key() + name.key())
		}
	}
}

// PutAccount adds or replaces an account.
func (d *Draft) PutAccount(a *Account) {
	d.accounts.Set(a.key(), a)
	d.save(metaAccount+a.key(), a)
}

// DropAccount removes an account.
func (d *Draft) DropAccount(id AccountID) {
	d.accounts.Delete(id.key())
	d.txn.SetMeta(metaAccount+id.key(), nil)
}
