package mariadb

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect/mariadb/definition"
	"github.com/isola/isola/internal/dialect/mariadb/syntax"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
)

func (f *front) showGrants(id *catalog.AccountID) (*expr.View, error) {
	own := f.host.Info().Account
	if id == nil || id.User == "" {
		id = &own
	}
	if *id != own && !f.seesAccounts() {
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
	return fmt.Sprintf("GRANT %s ON %s.%s TO %s%s", names, orAll(g.On.Database), orAll(g.On.Table),
		definition.Account(id), pick(g.Privileges&catalog.GrantOption != 0, " WITH GRANT OPTION", ""))
}

func (f *front) seesAccounts() bool {
	return f.host.Account().On(catalog.Name{})&(catalog.Select|catalog.CreateUser) != 0
}

var privilegeViews = map[string]systemView{
	"USER_PRIVILEGES":   {rows: privilegesAt(0), columns: "GRANTEE TABLE_CATALOG PRIVILEGE_TYPE IS_GRANTABLE"},
	"SCHEMA_PRIVILEGES": {rows: privilegesAt(1), columns: "GRANTEE TABLE_CATALOG TABLE_SCHEMA PRIVILEGE_TYPE IS_GRANTABLE"},
	"TABLE_PRIVILEGES":  {rows: privilegesAt(2), columns: "GRANTEE TABLE_CATALOG TABLE_SCHEMA TABLE_NAME PRIVILEGE_TYPE IS_GRANTABLE"},
}

// privilegesAt lists the grants on what has a name of so many parts: the server, a database or a table.
func privilegesAt(parts int) func(*front, adder) {
	return func(f *front, add adder) {
		for _, account := range f.host.Catalog().Accounts() {
			if account.AccountID != f.host.Info().Account && !f.seesAccounts() {
				continue
			}
			for _, g := range account.Grants {
				on := slices.DeleteFunc([]any{g.On.Database, g.On.Table}, func(part any) bool { return part == "" })
				for bit, name := range catalog.PrivilegeNames {
					if len(on) == parts && g.Privileges&^catalog.GrantOption&(1<<bit) != 0 {
						add(slices.Concat([]any{account.String(), catalogName}, on, []any{name, yesNo(g.Privileges&catalog.GrantOption != 0)})...)
					}
				}
			}
		}
	}
}
