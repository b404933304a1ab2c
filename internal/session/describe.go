package session

import (
	"fmt"
	"slices"
	"strings"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/inspect"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/journal"
	"github.com/isola/isola/internal/lock"
	"github.com/isola/isola/internal/mvcc"
	"github.com/isola/isola/internal/value"
)

// A describer puts locks and changes into words, for one picture of the database.
type describer struct {
	*Instance
	catalog    *catalog.Catalog
	statements int // how many of each party's to give
	journals   map[uint64]*journal.Journal
	indexes    map[uint64]tableIndex
}

type tableIndex struct {
	table *catalog.Table
	index *catalog.Index
}

func (in *Instance) describer(c *catalog.Catalog, statements int) *describer {
	return &describer{in, c, statements, map[uint64]*journal.Journal{}, map[uint64]tableIndex{}}
}

// index returns nothing for a temporary table, or one that is not committed.
func (d *describer) index(space uint64) (*catalog.Table, *catalog.Index) {
	found, ok := d.indexes[space]
	if !ok {
		found.table, found.index = d.catalog.IndexByID(mvcc.ID(space))
		d.indexes[space] = found
	}
	return found.table, found.index
}

func (d *describer) journalOf(id uint64) *journal.Journal {
	j, ok := d.journals[id]
	if !ok {
		if s := d.session(id); s != nil {
			s.mu.Lock()
			j = s.client.Journal
			s.mu.Unlock()
		}
		d.journals[id] = j
	}
	return j
}

func (d *describer) party(j *journal.Journal) inspect.Party {
	if j == nil {
		return inspect.Party{}
	}
	h, statements := j.Read(d.statements)
	return inspect.Party{
		Session: h.Session, Account: catalog.AccountID{User: h.User, Host: h.Host}, Database: h.Database,
		Level: isolation.Level(h.Level).SQL(), Started: h.Started, Statements: statements,
	}
}

func (d *describer) author(r lock.Resource, match func(mvcc.Authorship) bool) (a mvcc.Authorship) {
	if _, ix := d.index(r.Space); ix != nil {
		a, _ = ix.Data.Author(r.Key, match)
	}
	return a
}

// changeBy returns the place of a transaction's latest change to a record, or zero.
func (d *describer) changeBy(j *journal.Journal, r lock.Resource) int {
	return d.author(r, func(a mvcc.Authorship) bool { return a.Journal == j }).Change
}

func (d *describer) claim(l lock.Lock) inspect.Claim {
	j := d.journalOf(l.Client)
	c := inspect.Claim{Party: d.party(j), Mode: d.rules.DescribeMode(l), Granted: l.Granted, Statement: j.Statement(l.Statement)}
	if c.Session = l.Client; l.Statement == 0 { // another has recorded it for the writer
		c.Statement = j.Author(d.changeBy(j, l.Resource))
	}
	return c
}

func (d *describer) wait(w lock.Wait) inspect.Edge {
	return inspect.Edge{Target: d.locked(w.Wanted, w.Blocker), Own: d.claim(w.Wanted), Other: d.claim(w.Blocker)}
}

// locked returns the target of some locks on one resource, with its gap if they are all about that.
func (d *describer) locked(locks ...lock.Lock) inspect.Target {
	r := locks[0].Resource
	target := d.target(r)
	gaps, hasGaps := d.rules.(isolation.GapLocker)
	if !hasGaps || target.Scope != inspect.OfRecord || target.Table == "" || slices.ContainsFunc(locks, func(l lock.Lock) bool {
		gap, _ := gaps.Covers(l)
		return !gap
	}) {
		return target
	}
	t, ix := d.index(r.Space)
	ix.Data.Latch()
	before, err := ix.Data.Before(r.Key)
	ix.Data.Unlatch()
	switch {
	case err != nil:
	case before.Key == "":
		target.Gap = "(start) .. (" + target.Key + ")"
	default:
		target.Gap = "(" + describeKey(t, ix, before.Key) + ") .. (" + target.Key + ")"
	}
	return target
}

func (d *describer) target(r lock.Resource) inspect.Target {
	switch r.Space {
	case isolation.SpaceTable:
		database, table, _ := strings.Cut(r.Key, "\x00")
		return inspect.Target{Scope: inspect.OfTable, Database: database, Table: table}
	case isolation.SpaceDatabase:
		return inspect.Target{Scope: inspect.OfDatabase, Database: r.Key}
	case isolation.SpaceSnapshot:
		return inspect.Target{Scope: inspect.OfSnapshot}
	case isolation.SpaceName:
		return inspect.Target{Scope: inspect.OfName, Key: r.Key}
	}
	switch t, ix := d.index(r.Space); {
	case t == nil:
		return inspect.Target{Scope: inspect.OfRecord}
	case r.Key == "":
		return inspect.Target{Scope: inspect.OfTable, Database: t.Name.Database, Table: t.Name.Table}
	default:
		return inspect.Target{Scope: inspect.OfRecord, Database: t.Name.Database, Table: t.Name.Table, Index: ix.Name, Key: describeKey(t, ix, r.Key)}
	}
}

func describeKey(t *catalog.Table, ix *catalog.Index, key string) string {
	switch {
	case key == mvcc.End:
		return "end"
	case ix.Name == "":
		return describeRow(t, ix, key)
	}
	return describeEntry(t, ix, key)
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
