package catalog

import (
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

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
	copying  sync.Mutex // copying a map marks the original too
	latest   atomic.Pointer[Catalog]
}

// Load reads the catalog of a database and drops the indexes that no table owns.
func Load(db *mvcc.DB) (*Keeper, error) {
	d := emptyDraft()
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

// Draft returns a private copy of a catalog, whose changes are not stored.
func (k *Keeper) Draft(c *Catalog) *Draft {
	k.copying.Lock()
	defer k.copying.Unlock()
	return &Draft{Catalog: &Catalog{c.databases.Copy(), c.tables.Copy(), c.children.Copy(), c.parts.Copy(), c.accounts.Copy()}}
}

// An Ender ends a transaction. If Commit fails, the transaction is over all the same.
type Ender interface {
	Commit() error
	Rollback()
}

// Commit applies an edit to the latest catalog and commits it with the transaction, or rolls the
// transaction back. Edits run one at a time.
func (k *Keeper) Commit(txn *mvcc.Txn, edit func(*Draft) error) error {
	return k.CommitThrough(txn, txn, edit)
}

// CommitThrough is Commit for a transaction that its owner has to end.
func (k *Keeper) CommitThrough(owner Ender, txn *mvcc.Txn, edit func(*Draft) error) error {
	k.changing.Lock()
	defer k.changing.Unlock()
	d := k.Draft(k.Latest())
	d.txn = txn
	if err := errors.Join(edit(d), d.err); err != nil {
		owner.Rollback()
		return err
	}
	if err := owner.Commit(); err != nil {
		return err
	}
	k.latest.Store(d.Catalog)
	return nil
}

// A Draft is a catalog being changed. What is put in it must not change afterwards.
type Draft struct {
	*Catalog
	txn *mvcc.Txn // nil if nothing is to be stored
	err error
}

func (d *Draft) save(name string, item any) {
	if d.txn != nil {
		record, err := json.Marshal(item)
		d.err = errors.Join(d.err, err)
		d.txn.SetMeta(name, record)
	}
}

func (d *Draft) erase(name string) {
	if d.txn != nil {
		d.txn.SetMeta(name, nil)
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
	d.erase(metaDatabase + name)
}

// PutTable adds or replaces a table's definition.
func (d *Draft) PutTable(t *Table) {
	d.unlink(t.Name)
	d.tables.Set(t.Name.key(), t)
	for _, fk := range t.ForeignKeys {
		d.children.Set(fk.Parent.key()+t.Name.key(), t)
	}
	for _, key := range t.partKeys() {
		d.parts.Set(key, t)
	}
	d.save(metaTable+t.Name.key(), t)
}

// DropTable removes a table's definition and leaves its indexes to the caller.
func (d *Draft) DropTable(name Name) {
	d.unlink(name)
	d.erase(metaTable + name.key())
}

func (d *Draft) unlink(name Name) {
	if old, found := d.tables.Delete(name.key()); found {
		for _, fk := range old.ForeignKeys {
			d.children.Delete(fk.Parent.key() + name.key())
		}
		for _, key := range old.partKeys() {
			d.parts.Delete(key)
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
	d.erase(metaAccount + id.key())
}
