package catalog

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/isola/isola/internal/value"
)

// Privileges is a set of rights. Accounts store it, so the bits are part of the data format.
type Privileges uint64

// The privileges: those of a table, then of a database, then of the server.
const (
	Select Privileges = 1 << iota
	Insert
	Update
	Delete
	Create
	Drop
	References
	IndexPrivilege
	Alter
	CreateView
	ShowView
	Trigger
	GrantOption

	CreateTemporary
	LockTables
	Execute
	CreateRoutine
	AlterRoutine
	Event

	Reload
	Process
	ShowDatabases
	Super
	CreateUser
	ConnectionAdmin
	ReadOnlyAdmin

	TablePrivileges    = CreateTemporary - 1
	DatabasePrivileges = Reload - 1
	AllPrivileges      = ReadOnlyAdmin<<1 - 1
)

// PrivilegesAt returns all that can be granted on a table, a database or the server.
func PrivilegesAt(level Name) Privileges {
	switch {
	case level.Table != "":
		return TablePrivileges
	case level.Database != "":
		return DatabasePrivileges
	}
	return AllPrivileges
}

// PrivilegeNames spells each privilege, in the order of the bits.
var PrivilegeNames = []string{
	"SELECT", "INSERT", "UPDATE", "DELETE", "CREATE", "DROP", "REFERENCES", "INDEX", "ALTER",
	"CREATE VIEW", "SHOW VIEW", "TRIGGER", "GRANT OPTION",
	"CREATE TEMPORARY TABLES", "LOCK TABLES", "EXECUTE", "CREATE ROUTINE", "ALTER ROUTINE", "EVENT",
	"RELOAD", "PROCESS", "SHOW DATABASES", "SUPER", "CREATE USER", "CONNECTION ADMIN", "READ_ONLY ADMIN",
}

func (p Privileges) String() string {
	var names []string
	for bit, name := range PrivilegeNames {
		if p&(1<<bit) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}

// An AccountID is a user, and the hosts that it may connect from as a LIKE pattern.
type AccountID struct {
	User string `json:"user"`
	Host string `json:"host"`
}

func (id AccountID) key() string    { return id.User + "\x00" + id.Host }
func (id AccountID) String() string { return "'" + id.User + "'@'" + id.Host + "'" }

// An Account is a login and its rights.
type Account struct {
	AccountID
	// Verifier is the hash that the engine's protocol checks a password with; empty if there is none.
	Verifier []byte  `json:"verifier,omitempty"`
	Grants   []Grant `json:"grants,omitempty"`

	// These are a role's. NoInherit is the default for its later memberships.
	NoLogin          bool         `json:"no_login,omitempty"`
	NoInherit        bool         `json:"no_inherit,omitempty"`
	CreatesDatabases bool         `json:"creates_databases,omitempty"`
	MemberOf         []Membership `json:"member_of,omitempty"`

	// birth tells it from a dropped account of the same name. No session outlives the process, so it is not stored.
	birth uint64
}

var births atomic.Uint64

// NewAccount returns an account with no password and no rights.
func NewAccount(id AccountID) *Account { return &Account{AccountID: id, birth: births.Add(1)} }

// Current returns what an account has become by now, or nil if it has been dropped.
func (c *Catalog) Current(a *Account) *Account {
	if now := c.Account(a.AccountID); now != nil && now.birth == a.birth {
		return now
	}
	return nil
}

// A Grant gives privileges on a table, on the databases that match a LIKE pattern (no table), or
// on everything (no database).
type Grant struct {
	On         Name       `json:"on"`
	Privileges Privileges `json:"privileges"`
}

func (g Grant) coversDatabase(database string) bool {
	if g.On.Table != "" {
		return g.On.Database == database
	}
	return g.On.Database == "" || database != "" && value.Like(database, g.On.Database, '\\', value.Exact)
}

// On returns the account's privileges on a table, a database or the server. Of the database grants
// that match, only the closest counts. A nil account has none.
func (a *Account) On(name Name) (p Privileges) {
	if a == nil {
		return 0
	}
	var closest *Grant
	for i, g := range a.Grants {
		switch {
		case !g.coversDatabase(name.Database):
		case g.On.Database == "" || g.On.Table != "" && g.On == name:
			p |= g.Privileges
		case g.On.Table == "" && (closest == nil || closeness(g.On.Database) > closeness(closest.On.Database)):
			closest = &a.Grants[i]
		}
	}
	if closest != nil {
		p |= closest.Privileges
	}
	return p
}

// closeness ranks the patterns that match one name: those without % first, and then by how late a
// wildcard comes.
func closeness(pattern string) int {
	literal := len(value.LikePrefix(pattern, '\\'))
	if strings.Contains(pattern, "%") {
		return literal
	}
	return math.MaxInt/2 + literal
}

// HasOnPattern reports whether the account has privileges on every database that a pattern
// matches: through a global grant, a grant on that very pattern, or because it matches only one.
func (a *Account) HasOnPattern(pattern string, needs Privileges) bool {
	held := a.On(Name{})
	if literal := value.LikePrefix(pattern, '\\'); len(literal) == len(strings.ReplaceAll(pattern, `\`, "")) {
		held = a.On(Name{Database: literal})
	}
	for _, g := range a.Grants {
		if g.On == (Name{Database: pattern}) {
			held |= g.Privileges
		}
	}
	return needs&^held == 0
}

// HasGrant reports whether the account has a grant at exactly that level.
func (a *Account) HasGrant(on Name) bool {
	return slices.ContainsFunc(a.Grants, func(g Grant) bool { return g.On == on })
}

// Change adds and removes privileges at one level.
func (a *Account) Change(on Name, add, remove Privileges) {
	if !a.HasGrant(on) {
		a.Grants = append(a.Grants, Grant{On: on})
	}
	for i, g := range a.Grants {
		if g.On == on {
			a.Grants[i].Privileges = g.Privileges&^remove | add
		}
	}
	a.Grants = slices.DeleteFunc(a.Grants, func(g Grant) bool { return g.Privileges == 0 })
	slices.SortFunc(a.Grants, func(x, y Grant) int { return strings.Compare(x.On.key(), y.On.key()) })
}

// CanSee reports whether the account has any right in a database.
func (a *Account) CanSee(database string) bool {
	return a != nil && slices.ContainsFunc(a.Grants, func(g Grant) bool {
		return g.coversDatabase(database) && g.Privileges&DatabasePrivileges&^GrantOption != 0
	})
}

// Match returns the account of a user whose host pattern fits one of the names of the client's
// host most closely, or nil.
func (c *Catalog) Match(user string, hostNames ...string) *Account {
	fitting := slices.DeleteFunc(withPrefix(c.accounts, user+"\x00"), func(a *Account) bool {
		return !slices.ContainsFunc(hostNames, func(host string) bool { return value.Like(host, a.Host, '\\', value.PaddedFold) })
	})
	if len(fitting) == 0 {
		return nil
	}
	return slices.MaxFunc(fitting, func(a, b *Account) int { return cmp.Compare(closeness(a.Host), closeness(b.Host)) })
}
