package mariadb

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect/mariadb/failure"
	"github.com/isola/isola/internal/dialect/mariadb/function"
	"github.com/isola/isola/internal/dialect/mariadb/syntax"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// list starts a report with the named columns; a name that starts with # holds integers.
func list(columns ...string) *expr.Listing {
	l := &expr.Listing{}
	for _, name := range columns {
		c := expr.Column{Name: name, Type: function.Text}
		if bare, isNumber := strings.CutPrefix(name, "#"); isNumber {
			c = expr.Column{Name: bare, Type: value.TypeInt}
		}
		l.Columns = append(l.Columns, c)
	}
	return l
}

func (*front) ViewTypes() (text, integer value.Type) { return function.Text, value.TypeInt }

// orNull returns a string, or nil if it is empty.
func orNull(s string) any {
	if s == "" {
		return nil
	}
	return s
}

func pick[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

func (f *front) Report(r *ast.Report) (*expr.View, error) {
	switch r.Name {
	case "VARIABLES":
		return f.showVariables(r.Global), nil
	case "STATUS":
		return list("Variable_name", "Value").Fill(func(add func(...any)) {
			add("Threads_connected", fmt.Sprint(len(f.host.Sessions())))
			add("Uptime", fmt.Sprint(secondsSince(f.host.Info().Started)))
		}), nil
	case "WARNINGS":
		return list("Level", "#Code", "Message").Fill(func(add func(...any)) {
			for _, warning := range f.host.State().Warnings {
				described := failure.Describe(warning.Err)
				add(string(warning.Level), described.Code, described.Message)
			}
		}), nil
	case "PROCESSLIST":
		return f.processList(list("#Id", "User", "Host", "db", "Command", "#Time", "State", "Info")), nil
	case "ENGINE":
		return f.innodbView(list("Type", "Name", "Status"), listStatus)
	case "DATABASES":
		return list("Database").Fill(func(add func(...any)) {
			names := []string{informationSchema}
			for _, db := range f.databases() {
				names = append(names, db.Name)
			}
			for _, name := range slices.Sorted(slices.Values(names)) {
				add(name)
			}
		}), nil
	case "TABLES":
		return f.showTables(r)
	case "GRANTS":
		return f.showGrants(r.Account)
	case "XA RECOVER":
		return f.recover(r.Full), nil
	}
	t, err := f.host.Table(r.About)
	if err != nil {
		return nil, err
	}
	return describeTable(r, t)
}

func secondsSince(t time.Time) int { return int(time.Since(t).Seconds()) }

func (f *front) showVariables(global bool) *expr.View {
	return list("Variable_name", "Value").Fill(func(add func(...any)) {
		var rows [][2]string
		for _, v := range variables() {
			current := f.read(v, global)
			shown := pick(current.IsNull(), "", current.String())
			if v.Switch {
				shown = switchNames[current.Int()]
			}
			for _, name := range v.Names {
				if !global || !v.SessionOnly {
					rows = append(rows, [2]string{name, shown})
				}
			}
		}
		slices.SortFunc(rows, func(a, b [2]string) int { return cmp.Compare(a[0], b[0]) })
		for _, row := range rows {
			add(row[0], row[1])
		}
	})
}

var waitStates = map[uint64]string{
	isolation.SpaceTable: "Waiting for table metadata lock", isolation.SpaceDatabase: "Waiting for schema metadata lock", isolation.SpaceName: "User lock",
}

func (f *front) processList(l *expr.Listing) *expr.View {
	return l.Fill(func(add func(...any)) {
		for _, s := range f.host.Sessions() {
			state := pick(s.Statement == "", "", "Executing")
			if s.Waiting {
				state = cmp.Or(waitStates[s.WaitingFor], "Waiting for a row")
			}
			add(int(s.ID), s.User, s.Host, orNull(s.Database), pick(s.Statement == "", "Sleep", "Query"), secondsSince(s.Since), state, orNull(s.Statement))
		}
	})
}

// databases lists those that the account may know of.
func (f *front) databases() []*catalog.Database {
	account := f.host.Account()
	return slices.DeleteFunc(f.host.Catalog().Databases(), func(db *catalog.Database) bool {
		return !account.CanSee(db.Name) && account.On(catalog.Name{})&catalog.ShowDatabases == 0
	})
}

// tables lists those of a database that the account has any right on.
func (f *front) tables(database string) []*catalog.Table {
	account := f.host.Account()
	return slices.DeleteFunc(f.host.Catalog().Tables(database), func(t *catalog.Table) bool {
		return account.On(t.Name)&catalog.TablePrivileges == 0
	})
}

func (f *front) showTables(r *ast.Report) (*expr.View, error) {
	info := f.host.Info()
	database := cmp.Or(r.About.Database, info.Database)
	switch {
	case database == "":
		return nil, sqlerr.NoDatabase
	case f.IsSystemDatabase(database):
	case !f.host.Account().CanSee(database):
		return nil, sqlerr.DatabaseDenied.New(info.Account.User, info.Account.Host, database)
	case f.host.Catalog().Database(database) == nil:
		return nil, sqlerr.UnknownDatabase.New(database)
	}
	columns := []string{"Tables_in_" + database, "Table_type"}
	return list(columns[:pick(r.Full, 2, 1)]...).Fill(func(add func(...any)) {
		for _, t := range f.tables(database) {
			add(t.Name.Table, "BASE TABLE")
		}
		for i := 0; i < len(systemViews) && f.IsSystemDatabase(database); i++ {
			add(systemViews[i], "SYSTEM VIEW")
		}
	}), nil
}

func (f *front) showGrants(id *catalog.AccountID) (*expr.View, error) {
	own := f.host.Info().Account
	if id == nil || id.User == "" {
		id = &own
	}
	if *id != own && f.host.Account().On(catalog.Name{})&(catalog.Select|catalog.CreateUser) == 0 {
		return nil, sqlerr.PrivilegeNeeded.New(catalog.CreateUser)
	}
	account := f.host.Catalog().Account(*id)
	if account == nil {
		return nil, sqlerr.NoSuchGrant.New(id.User, id.Host)
	}
	return list("Grants for " + id.User + "@" + id.Host).Fill(func(add func(...any)) {
		if !slices.ContainsFunc(account.Grants, func(g catalog.Grant) bool { return g.On.Database == "" }) {
			add(grantStatement(*id, catalog.Grant{}))
		}
		for _, g := range account.Grants {
			add(grantStatement(*id, g))
		}
	}), nil
}

func grantStatement(id catalog.AccountID, g catalog.Grant) string {
	names := cmp.Or((g.Privileges &^ catalog.GrantOption).String(), "USAGE")
	if g.Privileges|catalog.GrantOption == catalog.PrivilegesAt(g.On) {
		names = "ALL PRIVILEGES"
	}
	orAll := func(name string) string { return pick(name == "", "*", syntax.QuoteName(name)) }
	return fmt.Sprintf("GRANT %s ON %s.%s TO %s@%s%s", names, orAll(g.On.Database), orAll(g.On.Table),
		syntax.QuoteName(id.User), syntax.QuoteName(id.Host), pick(g.Privileges&catalog.GrantOption != 0, " WITH GRANT OPTION", ""))
}

func (f *front) recover(asSQL bool) *expr.View {
	l := list("#formatID", "#gtrid_length", "#bqual_length", "data")
	if !asSQL {
		l.Columns[3].Type.Collation = value.Binary
	}
	return l.Fill(func(add func(...any)) {
		for _, xid := range f.host.Prepared() {
			add(int(xid.Format), len(xid.Global), len(xid.Branch), pick(asSQL, xidLiteral(xid), xid.Global+xid.Branch))
		}
	})
}

// xidLiteral writes an XID as XA COMMIT takes it.
func xidLiteral(xid ast.XID) string {
	plain := !strings.ContainsFunc(xid.Global+xid.Branch, func(r rune) bool { return r < ' ' || r > '~' || r == '\'' || r == '\\' })
	quote := func(s string) string { return pick(plain, "'"+s+"'", "X'"+hex.EncodeToString([]byte(s))+"'") }
	text := quote(xid.Global)
	if xid.Branch != "" || xid.Format != 1 {
		text += "," + quote(xid.Branch)
	}
	return text + pick(xid.Format == 1, "", fmt.Sprint(",", xid.Format))
}
