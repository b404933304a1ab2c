package syntax

import (
	"strings"

	pg "github.com/sqlc-dev/oliphant/ast"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect/postgres/scram"
	"github.com/isola/isola/internal/sql/ast"
)

// A role may connect from anywhere.
func login(name string) ast.Login {
	return ast.Login{AccountID: catalog.AccountID{User: name, Host: "%"}}
}

func role(n *pg.Node) ast.Login { return roleOf(n.GetRoleSpec()) }

func roleOf(r *pg.RoleSpec) ast.Login {
	without("the role PUBLIC", r.Roletype == pg.RoleSpecType_ROLESPEC_PUBLIC)
	if r.Roletype != pg.RoleSpecType_ROLESPEC_CSTRING {
		return ast.Login{}
	}
	return login(r.Rolename)
}

func createRole(s *pg.CreateRoleStmt) ast.Statement {
	l, canLogin := login(s.Role), s.StmtType == pg.RoleStmtType_ROLESTMT_USER
	for _, option := range options(s.Options) {
		canLogin = canLogin || option.Defname == "canlogin"
		setRoleOption(&l, option)
	}
	without("a role that cannot log in", !canLogin)
	return &ast.Accounts{Op: ast.CreateUser, Logins: []ast.Login{l}}
}

func alterRole(s *pg.AlterRoleStmt) ast.Statement {
	l, op := roleOf(s.Role), ast.AlterUser
	for _, option := range options(s.Options) {
		setRoleOption(&l, option)
	}
	if l.Verifier != nil {
		op = ast.SetPassword
	}
	return &ast.Accounts{Op: op, Logins: []ast.Login{l}}
}

func setRoleOption(l *ast.Login, option *pg.DefElem) {
	switch option.Defname {
	case "password":
		password := spelling(option.Arg)
		// An account with no verifier would let anyone in, where PostgreSQL's lets nobody.
		without("an empty password", password == "")
		without("a password that is already hashed", strings.HasPrefix(password, "SCRAM-SHA-256$") || len(password) == 35 && strings.HasPrefix(password, "md5"))
		l.Verifier = new(scram.Verifier(password))
	case "canlogin":
		without("a role that cannot log in", !enabled(option))
	default:
		unsupported("the role option " + spaced(option.Defname))
	}
}

var tablePrivileges = map[string]catalog.Privileges{
	"select": catalog.Select, "insert": catalog.Insert, "update": catalog.Update, "delete": catalog.Delete, "references": catalog.References,
}

func (t *translator) grant(s *pg.GrantStmt) (ast.Statement, string) {
	tag := "GRANT"
	if !s.IsGrant {
		tag = "REVOKE"
	}
	without(tag+" ON "+objectName(s.Objtype), s.Objtype != pg.ObjectType_OBJECT_TABLE)
	without(tag+" on several tables at once", s.Targtype != pg.GrantTargetType_ACL_TARGET_OBJECT || len(s.Objects) > 1)
	without("GRANT OPTION", s.GrantOption)
	without("GRANTED BY", s.Grantor != nil)
	g := &ast.Grant{Revoke: !s.IsGrant, All: len(s.Privileges) == 0, On: t.tableNames(s.Objects)[0], Logins: each(s.Grantees, role)}
	for _, n := range s.Privileges {
		without("a privilege on columns", len(n.GetAccessPriv().Cols) > 0)
		privilege, ok := tablePrivileges[n.GetAccessPriv().PrivName]
		without("the privilege "+spaced(n.GetAccessPriv().PrivName), !ok)
		g.Privileges |= privilege
	}
	return g, tag
}
