package syntax

import (
	"encoding/hex"
	"slices"
	"strings"

	"github.com/go-mysql-org/go-mysql/mysql"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect/mariadb/failure"
	"github.com/isola/isola/internal/sql/ast"
)

// Verifier hashes a password for mysql_native_password. The empty password has none.
func Verifier(password string) []byte {
	if password == "" {
		return nil
	}
	return mysql.NativePasswordHash([]byte(password))
}

// accountID reads user[@host]. CURRENT_USER is the empty ID.
func (c *cursor) accountID(anyHost string) catalog.AccountID {
	if c.accept("CURRENT_USER") {
		c.accept("(", ")")
		return catalog.AccountID{}
	}
	id := catalog.AccountID{User: c.nameOrString(), Host: anyHost}
	if id.User == "" {
		unsupported("anonymous accounts")
	}
	if c.accept("@") {
		id.Host = strings.ToLower(c.nameOrString())
	}
	return id
}

// password reads PASSWORD('text') or a hash.
func (c *cursor) password() *[]byte {
	if c.accept("PASSWORD", "(") {
		verifier := Verifier(c.string())
		c.expect(")")
		return &verifier
	}
	hash := c.string()
	verifier, err := hex.DecodeString(strings.TrimPrefix(hash, "*"))
	if hash != "" && (err != nil || len(hash) != 41) {
		refuse(failure.PasswordFormat.New())
	}
	return &verifier
}

func (c *cursor) logins() (logins []ast.Login) {
	c.list(func() {
		login := ast.Login{AccountID: c.accountID("%")}
		switch {
		case !c.accept("IDENTIFIED"):
		case c.accept("BY", "PASSWORD"):
			login.Verifier = c.password()
		case c.accept("BY"):
			login.Verifier = new(Verifier(c.string()))
		case c.accept("VIA") || c.accept("WITH"):
			if plugin := c.nameOrString(); plugin != mysql.AUTH_NATIVE_PASSWORD {
				unsupported("the authentication plugin " + plugin)
			}
			if login.Verifier = new([]byte); c.accept("USING") || c.accept("AS") {
				login.Verifier = c.password()
			}
		default:
			c.fail()
		}
		logins = append(logins, login)
	})
	return logins
}

func (c *cursor) refuseAccountOptions() {
	if c.isAny([]string{"REQUIRE", "WITH", "PASSWORD", "ACCOUNT"}) {
		unsupported("the account option " + c.keyword(c.i) + " " + c.keyword(c.i+1))
	}
}

// accounts parses CREATE, ALTER or DROP USER, or returns nil.
func (c *cursor) accounts(first string) ast.Statement {
	s := &ast.Accounts{Op: ast.AccountOp(first + " USER")}
	if s.Replace = first == "CREATE" && c.accept("OR", "REPLACE", "USER"); !s.Replace {
		if first != "CREATE" && first != "ALTER" && first != "DROP" || !c.accept("USER") {
			return nil
		}
	}
	if s.Op == ast.CreateUser {
		s.Optional = c.accept("IF", "NOT", "EXISTS")
	} else {
		s.Optional = c.accept("IF", "EXISTS")
	}
	s.Logins = c.logins()
	c.refuseAccountOptions()
	return s
}

func (c *cursor) setPassword() ast.Statement {
	c.expect("PASSWORD")
	var login ast.Login
	if c.accept("FOR") {
		login.AccountID = c.accountID("%")
	}
	c.expect("=")
	login.Verifier = c.password()
	return &ast.Accounts{Op: ast.SetPassword, Logins: []ast.Login{login}}
}

func (c *cursor) grant(revoke bool) ast.Statement {
	s, preposition := &ast.Grant{Revoke: revoke}, "TO"
	if revoke {
		preposition = "FROM"
	}
	c.list(func() { c.privilege(s) })
	if s.Everywhere = revoke && s.All && c.is(c.i, preposition); !s.Everywhere {
		c.expect("ON")
		c.grantLevel(s)
	}
	c.expect(preposition)
	if s.Logins = c.logins(); !revoke && c.accept("WITH", "GRANT", "OPTION") {
		s.Privileges |= catalog.GrantOption
	}
	c.refuseAccountOptions()
	return s
}

func (c *cursor) privilege(s *ast.Grant) {
	var words []string
	for ; c.kind() == word && !c.isAny([]string{"ON", "TO", "FROM"}); c.i++ {
		words = append(words, c.keyword(c.i))
	}
	name := strings.Replace(strings.Join(words, " "), "READ ONLY", "READ_ONLY", 1)
	switch bit := slices.Index(catalog.PrivilegeNames, name); {
	case c.is(c.i, "("):
		unsupported("privileges on columns")
	case bit >= 0:
		s.Privileges |= 1 << bit
	case name == "ALL" || name == "ALL PRIVILEGES":
		s.All = true
	case name == "":
		c.fail()
	case name != "USAGE":
		unsupported("the privilege or role " + name)
	}
}

func (c *cursor) grantLevel(s *ast.Grant) {
	if c.is(c.i, "FUNCTION") || c.is(c.i, "PROCEDURE") {
		unsupported("stored routines")
	}
	c.accept("TABLE")
	if s.Global = c.accept("*", ".", "*"); s.Global || c.accept("*") {
		return
	}
	if s.On.Table = c.name(); c.accept(".", "*") {
		s.On = catalog.Name{Database: s.On.Table}
	} else if c.accept(".") {
		s.On = catalog.Name{Database: s.On.Table, Table: c.name()}
	}
}
