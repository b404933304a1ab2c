package postgres

import (
	"cmp"
	"strings"
	"time"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/dialect/postgres/function"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// list starts a view. A column is text, unless its name is followed by a colon and a type's.
func list(columns ...string) *expr.Listing {
	l := &expr.Listing{}
	for _, column := range columns {
		name, typeName, _ := strings.Cut(column, ":")
		t, err := datum.Named(cmp.Or(typeName, "text"), nil)
		if err != nil {
			panic(err)
		}
		l.Columns = append(l.Columns, expr.Column{Name: name, Type: t})
	}
	return l
}

// The OIDs of the two schemas.
const (
	systemSchemaOID = 11
	schemaOID       = 2200
)

func (*front) IsSystemDatabase(name string) bool { return name == function.SystemSchema }

func (*front) ViewTypes() (text, integer value.Type) { return datum.Text, datum.Int8 }

func (f *front) View(name catalog.Name) (*expr.View, error) {
	switch name.Table {
	case "pg_class":
		return list("oid:oid", "relname:name", "relnamespace:oid", "relkind:char", "relnatts:int2", "relhasindex:bool").Fill(f.listRelations), nil
	case "pg_attribute":
		return list("attrelid:oid", "attname:name", "atttypid:oid", "attnum:int2", "attnotnull:bool", "atthasdef:bool", "attisdropped:bool").Fill(func(add func(...any)) {
			for _, t := range f.relations() {
				for i, c := range t.Columns {
					add(int(t.Number()), c.Name, int(datum.OID(c.Type)), i+1, c.NotNull, c.Default != "", false)
				}
			}
		}), nil
	case "pg_tables":
		return list("schemaname:name", "tablename:name", "hasindexes:bool").Fill(func(add func(...any)) {
			for _, t := range f.relations() {
				if t.Sequence == nil {
					add(function.Schema, t.Name.Table, len(t.Indexes) > 1)
				}
			}
		}), nil
	case "pg_indexes":
		return list("schemaname:name", "tablename:name", "indexname:name").Fill(func(add func(...any)) {
			for _, t := range f.relations() {
				for _, ix := range declaredIndexes(t) {
					add(function.Schema, t.Name.Table, ix.Name)
				}
			}
		}), nil
	case "pg_namespace":
		return list("oid:oid", "nspname:name").Fill(func(add func(...any)) {
			add(systemSchemaOID, function.SystemSchema)
			add(schemaOID, function.Schema)
		}), nil
	case "pg_type":
		return list("oid:oid", "typname:name", "typnamespace:oid").Fill(func(add func(...any)) {
			for _, t := range datum.Types {
				add(int(t.OID), t.Name, systemSchemaOID)
			}
		}), nil
	case "pg_database":
		return list("datname:name").Fill(func(add func(...any)) {
			for _, db := range f.host.Catalog().Databases() {
				add(db.Name)
			}
		}), nil
	case "pg_settings":
		return list("name", "setting", "short_desc").Fill(f.listSettings), nil
	case "pg_prepared_xacts":
		return list("gid", "database:name").Fill(func(func(...any)) {}), nil // this engine prepares no transactions
	case "pg_locks":
		return list("locktype", "relation:oid", "pid:int4", "mode", "granted:bool").Fill(f.listLocks), nil
	case "pg_stat_activity":
		return list("datname:name", "pid:int4", "usename:name", "xact_start:timestamptz", "state_change:timestamptz", "wait_event_type", "state", "query").Fill(f.listActivity), nil
	}
	return nil, sqlerr.NotSupported.New("the view " + name.String())
}

func (f *front) relations() []*catalog.Table { return f.host.Catalog().Tables(f.host.Info().Database) }

func declaredIndexes(t *catalog.Table) []*catalog.Index { return t.Indexes[min(1, len(t.Indexes)):] }

func (f *front) listRelations(add func(...any)) {
	for _, t := range f.relations() {
		kind := "r"
		if t.Sequence != nil {
			kind = "S"
		}
		add(int(t.Number()), t.Name.Table, schemaOID, kind, len(t.Columns), len(t.Indexes) > 1)
		for _, ix := range declaredIndexes(t) {
			add(int(ix.Number), ix.Name, schemaOID, "i", len(ix.Parts), false)
		}
	}
}

func (f *front) listActivity(add func(...any)) {
	for _, a := range f.host.Sessions() {
		state, wait := "idle", any("Client")
		switch {
		case function.AwaitsSnapshot(a):
			state, wait = "active", "IPC"
		case a.Waiting:
			state, wait = "active", "Lock"
		case a.Statement != "":
			state, wait = "active", nil
		case a.Failed:
			state = "idle in transaction (aborted)"
		case a.InTransaction:
			state = "idle in transaction"
		}
		add(a.Database, int(a.ID), a.User, instant(a.TransactionStart), instant(a.Since), wait, state, a.Statement)
	}
}

// instant gives NULL for the zero time.
func instant(t time.Time) value.Value {
	if t.IsZero() {
		return value.Null
	}
	return value.DateTime(value.CivilOf(t.UTC()), value.MaxTimeScale)
}
