package syntax

import (
	"cmp"
	"regexp"
	"strings"

	pg "github.com/sqlc-dev/oliphant/ast"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect/postgres/scram"
	"github.com/isola/isola/internal/sql/ast"
)

func (t *translator) role(n *pg.Node) string { return t.roleOf(n.GetRoleSpec()) }

// roleOf returns a role's name, which is empty for the current one.
func (t *translator) roleOf(r *pg.RoleSpec) string {
	switch r.GetRoletype() {
	case pg.RoleSpecType_ROLESPEC_PUBLIC:
		return catalog.Public
	case pg.RoleSpecType_ROLESPEC_SESSION_USER:
		return t.host.Info().Account.User
	default:
		without("the predefined role "+r.GetRolename(), strings.HasPrefix(r.GetRolename(), systemPrefix) && r.GetRolename() != catalog.DatabaseOwner)
		return r.GetRolename()
	}
}

// currentRole is for the checks that a statement makes when it runs.
func (t *translator) currentRole() catalog.Role {
	return t.host.Catalog().Role(t.host.Account(), t.host.Info().Database)
}

func (t *translator) createRole(s *pg.CreateRoleStmt) ast.Statement {
	if strings.HasPrefix(s.Role, systemPrefix) {
		fail("42939", `role name "%s" is reserved`, s.Role)
	}
	create := &ast.CreateRole{Change: ast.AlterRole{Name: s.Role, Login: new(s.StmtType == pg.RoleStmtType_ROLESTMT_USER)}}
	for _, option := range options(s.Options) {
		if option.Defname == "addroleto" {
			create.Groups = each(option.Arg.GetList().GetItems(), t.role)
		} else {
			setRoleOption(&create.Change, option)
		}
	}
	return create
}

func (t *translator) alterRole(s *pg.AlterRoleStmt) ast.Statement {
	change := &ast.AlterRole{Name: t.roleOf(s.Role)}
	for _, option := range options(s.Options) {
		setRoleOption(change, option)
	}
	return change
}

func setRoleOption(change *ast.AlterRole, option *pg.DefElem) {
	switch option.Defname {
	case "password":
		change.Verifier = new(verifierOf(option.Arg.GetString_().GetSval()))
	case "canlogin":
		change.Login = new(enabled(option))
	case "superuser":
		change.Super = new(enabled(option))
	case "inherit":
		change.Inherit = new(enabled(option))
	case "createdb":
		change.CreateDatabases = new(enabled(option))
	case "createrole", "isreplication", "bypassrls": // a superuser has them, and no other role can
		without("the role option "+spaced(strings.TrimPrefix(option.Defname, "is")), enabled(option) && (change.Super == nil || !*change.Super))
	default:
		unsupported("the role option " + spaced(option.Defname))
	}
}

var (
	scramVerifier = regexp.MustCompile(`^SCRAM-SHA-256\$[1-9]\d{0,6}:[\w+/=]+\$[\w+/]{43}=:[\w+/]{43}=$`)
	md5Verifier   = regexp.MustCompile(`^md5[0-9a-f]{32}$`)
)

// verifierOf takes a password, or the verifier that psql and pg_dumpall send in its place.
func verifierOf(password string) []byte {
	if without("a password hashed with MD5", md5Verifier.MatchString(password)); scramVerifier.MatchString(password) {
		return []byte(password)
	}
	return scram.Verifier(password)
}

func grantTag(isGrant bool) string {
	if isGrant {
		return "GRANT"
	}
	return "REVOKE"
}

func (t *translator) grantRoles(s *pg.GrantRoleStmt) (ast.Statement, string) {
	g := &ast.GrantRoles{Revoke: !s.IsGrant, Members: each(s.GranteeRoles, t.role)}
	for _, n := range s.GrantedRoles {
		g.Groups = append(g.Groups, t.roleOf(&pg.RoleSpec{Rolename: n.GetAccessPriv().PrivName}))
	}
	for _, option := range options(s.Opt) {
		without("the "+spaced(option.Defname)+" option of a membership", option.Defname != "inherit" || g.Revoke)
		g.Inherit = new(enabled(option))
	}
	return g, grantTag(s.IsGrant) + " ROLE"
}

var privileges = map[string]catalog.Privileges{
	"select": catalog.Select, "insert": catalog.Insert, "update": catalog.Update, "delete": catalog.Delete, "truncate": catalog.Truncate,
	"references": catalog.References, "trigger": catalog.Trigger, "maintain": catalog.Maintain, "usage": catalog.Usage,
	"create": catalog.Create, "connect": catalog.Connect, "temp": catalog.CreateTemporary, "temporary": catalog.CreateTemporary,
}

var securables = map[pg.ObjectType]catalog.Securable{
	pg.ObjectType_OBJECT_TABLE: catalog.OfTable, pg.ObjectType_OBJECT_SEQUENCE: catalog.OfSequence, pg.ObjectType_OBJECT_SCHEMA: catalog.OfSchema,
	pg.ObjectType_OBJECT_DATABASE: catalog.OfDatabase, pg.ObjectType_OBJECT_TYPE: catalog.OfType,
}

// secured returns an object's name as ast.GrantAccess has it.
func (t *translator) secured(kind catalog.Securable, n *pg.Node) catalog.Name {
	switch {
	case kind == catalog.OfDatabase:
		return catalog.Name{Database: n.GetString_().GetSval()}
	case kind == catalog.OfType:
		return t.dottedName(n)
	case n.GetRangeVar() != nil:
		return t.tableName(n.GetRangeVar())
	}
	return catalog.Name{Schema: n.GetString_().GetSval()}
}

func (t *translator) grant(s *pg.GrantStmt) (ast.Statement, string) {
	tag := grantTag(s.IsGrant)
	if isRoutine(s.Objtype) {
		return &ast.Skipped{What: tag + " ON " + objectName(s.Objtype)}, tag
	}
	kind, known := securables[s.Objtype]
	without(tag+" ON "+objectName(s.Objtype), !known || kind == catalog.OfType)
	without("GRANT OPTION", s.GrantOption)
	without("GRANTED BY", s.Grantor != nil)
	g := &ast.GrantAccess{Revoke: !s.IsGrant, Kind: kind, Roles: each(s.Grantees, t.role)}
	g.Names = each(s.Objects, func(n *pg.Node) catalog.Name { return t.secured(kind, n) })
	for _, n := range s.Privileges {
		without("a privilege on columns", len(n.GetAccessPriv().Cols) > 0)
		privilege, ok := privileges[n.GetAccessPriv().PrivName]
		if g.Privileges |= privilege; !ok {
			fail("42601", `unrecognized privilege type "%s"`, n.GetAccessPriv().PrivName)
		}
	}
	return g, tag
}

func (t *translator) alterOwner(s *pg.AlterOwnerStmt) ast.Statement {
	kind, known := securables[s.ObjectType]
	without("OWNER TO for a "+objectName(s.ObjectType), !known)
	return &ast.GiveAway{Kind: kind, Name: t.secured(kind, s.Object), Owner: t.roleOf(s.Newowner)}
}

// currentName returns the name of the role that the session acts as.
func (t *translator) currentName() string {
	return cmp.Or(t.currentRole().Name, t.host.Info().Account.User)
}
