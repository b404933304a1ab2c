package mariadb

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect/mariadb/syntax"
	"github.com/isola/isola/internal/inspect"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

const (
	informationSchema = "information_schema"
	// catalogName is the one catalog that MariaDB has.
	catalogName = "def"
)

// A systemView is a view of information_schema. It has at most one of the functions; without any
// it lists a kind of object that Isola lacks.
type systemView struct {
	columns string // as listOf takes them
	rows    func(*front, adder)
	ofTable func(*tableReader, *catalog.Table, adder)
	innodb  func(inspect.Source, adder)
}

// systemViews holds the views by name, and systemTables describes them as the catalog would.
var (
	systemViews  = map[string]systemView{}
	systemTables = sync.OnceValue(func() (all []*catalog.Table) {
		for _, name := range slices.Sorted(maps.Keys(systemViews)) {
			t := &catalog.Table{Name: catalog.Name{Database: informationSchema, Table: name}, View: &catalog.View{}}
			for _, c := range listOf(systemViews[name].columns).Columns {
				t.Columns = append(t.Columns, &catalog.Column{Name: c.Name, Type: c.Type})
			}
			all = append(all, t)
		}
		return all
	})
)

func init() {
	for _, group := range []map[string]systemView{tableViews, constraintViews, serverViews, privilegeViews, emptyViews} {
		maps.Copy(systemViews, group)
	}
}

func (*front) IsSystemDatabase(name string) bool { return strings.EqualFold(name, informationSchema) }

func isSystem(t *catalog.Table) bool { return t.Name.Database == informationSchema }

func (f *front) View(name catalog.Name) (*expr.View, error) {
	view, known := systemViews[strings.ToUpper(name.Table)]
	switch l := listOf(view.columns); {
	case !known:
		return nil, sqlerr.NotSupported.New("the view " + name.String())
	case view.innodb != nil:
		return f.innodbView(l, view.innodb)
	case view.ofTable != nil:
		return f.readTables(l, view.ofTable, func() []*catalog.Table { return f.wantedTables(&l.View) }), nil
	case view.rows != nil:
		return l.Fill(func(add adder) { view.rows(f, add) }), nil
	default:
		return l.Fill(func(adder) {}), nil
	}
}

// A tableReader lists what a view has to say of tables.
type tableReader struct {
	*front
	view *expr.View
	err  error // from the tables' data
}

func (f *front) readTables(l *expr.Listing, rows func(*tableReader, *catalog.Table, adder), tables func() []*catalog.Table) *expr.View {
	return fallible(l, func(add adder) error {
		r := &tableReader{front: f, view: &l.View}
		for _, t := range tables() {
			if rows(r, t, add); r.err != nil {
				break
			}
		}
		return r.err
	})
}

// wantedTables lists the visible tables that a query's conditions leave. As in MariaDB, a name that
// they give is looked up, so its case matters.
func (f *front) wantedTables(view *expr.View) (all []*catalog.Table) {
	database, oneDatabase := view.PinnedText("TABLE_SCHEMA")
	if !oneDatabase {
		database, oneDatabase = view.PinnedText("CONSTRAINT_SCHEMA")
	}
	table, oneTable := view.PinnedText("TABLE_NAME")
	databases := []string{database}
	if !oneDatabase {
		databases = nil
		for _, db := range f.databases() {
			databases = append(databases, db.Name)
		}
	}
	for _, name := range databases {
		if !oneTable || f.IsSystemDatabase(name) {
			all = append(all, f.tables(name)...)
		} else if t := f.host.Catalog().Table(catalog.Name{Database: name, Table: table}); t != nil && f.rights(t) != 0 {
			all = append(all, t)
		}
	}
	return all
}

var systemDatabase = &catalog.Database{Name: informationSchema, Collation: value.BasicPlane | syntax.DefaultCollation}

// databases lists those that the account may know of.
func (f *front) databases() []*catalog.Database {
	all := slices.DeleteFunc(f.host.Catalog().Databases(), func(db *catalog.Database) bool {
		account := f.host.Account()
		return !account.CanSee(db.Name) && account.On(catalog.Name{})&catalog.ShowDatabases == 0
	})
	at, _ := slices.BinarySearchFunc(all, informationSchema, func(db *catalog.Database, name string) int { return strings.Compare(db.Name, name) })
	return slices.Insert(all, at, systemDatabase)
}

// database returns the one of a name, or the session's, if the account may use it.
func (f *front) database(name string) (*catalog.Database, error) {
	info := f.host.Info()
	if name == "" {
		name = info.Database
	}
	switch db := f.host.Catalog().Database(name); {
	case name == "":
		return nil, sqlerr.NoDatabase
	case f.IsSystemDatabase(name):
		return systemDatabase, nil
	case !f.host.Account().CanSee(name):
		return nil, sqlerr.DatabaseDenied.New(info.Account.User, info.Account.Host, name)
	case db == nil:
		return nil, sqlerr.UnknownDatabase.New(name)
	default:
		return db, nil
	}
}

// tables lists those of a database that the account has any right on.
func (f *front) tables(database string) []*catalog.Table {
	if f.IsSystemDatabase(database) {
		return systemTables()
	}
	return slices.DeleteFunc(f.host.Catalog().Tables(database), func(t *catalog.Table) bool { return f.rights(t) == 0 })
}

// table returns a definition that the account may know of.
func (f *front) table(name catalog.Name) (*catalog.Table, error) {
	if f.IsSystemDatabase(name.Database) || name.Database == "" && f.IsSystemDatabase(f.host.Info().Database) {
		if i := slices.IndexFunc(systemTables(), func(t *catalog.Table) bool { return catalog.SameName(t.Name.Table, name.Table) }); i >= 0 {
			return systemTables()[i], nil
		}
	}
	return f.host.Table(name)
}

// rights returns the account's on a table.
func (f *front) rights(t *catalog.Table) catalog.Privileges {
	switch {
	case isSystem(t):
		return catalog.Select
	case t.Temporary:
		return catalog.TablePrivileges
	}
	return f.host.Account().On(t.Name) & catalog.TablePrivileges &^ catalog.GrantOption
}
