package function

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/dialect/postgres/definition"
	"github.com/isola/isola/internal/dialect/postgres/failure"
	"github.com/isola/isola/internal/dialect/postgres/system"
	"github.com/isola/isola/internal/value"
)

// catalogFunctions give NULL for an OID that no object of their kind has.
var catalogFunctions = []builtin{
	{"to_regclass(text) regclass", aliasOrNull(datum.Regclass)},
	{"to_regtype(text) regtype", aliasOrNull(datum.Regtype)},
	{"to_regnamespace(text) regnamespace", aliasOrNull(datum.Regnamespace)},
	{"to_regrole(text) regrole", aliasOrNull(datum.Regrole)},

	{"format_type(oid,int4) text?", formatType},
	{"pg_get_constraintdef(oid,?bool) text", func(c call) (value.Value, error) {
		return found(c.directory().ConstraintDefinition(c.int(0), c.flag(1)))
	}},
	{"pg_get_indexdef(oid) text", func(c call) (value.Value, error) { return found(c.directory().IndexDefinition(c.int(0), 0, false)) }},
	{"pg_get_indexdef(oid,int4,bool) text", func(c call) (value.Value, error) {
		return found(c.directory().IndexDefinition(c.int(0), c.int(1), c.flag(2)))
	}},
	{"pg_get_expr(pg_node_tree,oid,?bool) text", func(c call) (value.Value, error) { return found(c.directory().TreeDefinition(c.text(0), c.flag(2))) }},
	{"pg_get_viewdef(text|oid,?bool|int4) text", func(c call) (value.Value, error) {
		oid, err := c.oid(datum.Regclass)
		if err != nil {
			return value.Null, err
		}
		query, err := c.directory().ViewDefinition(oid)
		if err != nil {
			return value.Null, err
		}
		return found(query)
	}},
	{"pg_get_triggerdef pg_get_ruledef(oid,?bool) text", absent},
	{"pg_get_statisticsobjdef pg_get_statisticsobjdef_columns pg_get_partkeydef pg_get_functiondef pg_get_function_result" +
		" pg_get_function_arguments pg_get_function_identity_arguments(oid) text", absent},
	{"pg_function_is_visible pg_operator_is_visible pg_statistics_obj_is_visible(oid) bool", absent},

	{"obj_description(oid) text", func(c call) (value.Value, error) { return found(c.directory().Comment("", c.int(0), 0)) }},
	{"obj_description shobj_description(oid,name) text", func(c call) (value.Value, error) { return found(c.directory().Comment(c.text(1), c.int(0), 0)) }},
	{"col_description(oid,int4) text", func(c call) (value.Value, error) { return found(c.directory().Comment("pg_class", c.int(0), c.int(1))) }},

	{"pg_table_is_visible(oid) bool", aboutRelation(func(d *system.Directory, r *system.Relation) (value.Value, error) {
		return value.Bool(d.IsVisible(r)), nil
	})},
	{"pg_relation_is_publishable(oid) bool", aboutRelation(func(_ *system.Directory, r *system.Relation) (value.Value, error) {
		return value.Bool(r.Table != nil && r.Index == nil && r.Table.IsBase() && !r.Table.Temporary), nil
	})},
	{"pg_type_is_visible(oid) bool", func(c call) (value.Value, error) {
		if _, visible, ok := c.directory().TypeOf(c.int(0)); ok {
			return value.Bool(visible), nil
		}
		return value.Null, nil
	}},
	// Tables share their files, so none has a size of its own.
	{"pg_table_size pg_relation_size pg_total_relation_size pg_indexes_size(regclass) int8", absent},
	{"pg_database_size(name|oid) int8", absent},

	{"pg_tablespace_location(oid) text", func(call) (value.Value, error) { return text("") }},
	{"pg_size_pretty(int8) text", prettySize},

	{"[](name,int4) char", func(c call) (value.Value, error) { // a name is an array of bytes from 0
		if name, i := c.text(0), c.int(1); i >= 0 && i < len(name) && name[i] < utf8.RuneSelf {
			return text(name[i : i+1])
		}
		return text("")
	}},
	{"pg_get_userbyid(oid) name", func(c call) (value.Value, error) {
		return text(cmp.Or(c.directory().RoleName(c.int(0)), "unknown (OID="+strconv.Itoa(c.int(0))+")"))
	}},
	{"pg_my_temp_schema() oid", func(c call) (value.Value, error) { return value.Int(int64(c.directory().TemporarySchema())), nil }},
	{"pg_is_other_temp_schema(oid) bool", func(call) (value.Value, error) { return value.Bool(false), nil }}, // none is shown
	{"pg_encoding_to_char(int4) name", func(c call) (value.Value, error) { return text(map[int]string{0: "SQL_ASCII", 6: "UTF8"}[c.int(0)]) }},
	{"getdatabaseencoding pg_client_encoding() name", func(call) (value.Value, error) { return text("UTF8") }},
	{"acldefault(char,oid) _aclitem", func(c call) (value.Value, error) {
		return system.DefaultAccess(c.text(0), definition.Quote(c.directory().RoleName(c.int(1)))), nil
	}},

	{"has_table_privilege has_sequence_privilege has_any_column_privilege(text|oid,text) bool", asUser(0, mayUseRelation)},
	{"has_table_privilege has_sequence_privilege has_any_column_privilege(name|oid,text|oid,text) bool", asUser(1, mayUseRelation)},
	{"has_column_privilege(text|oid,text|int2,text) bool", asUser(0, mayUseRelation)},
	{"has_schema_privilege(text|oid,text) bool", asUser(0, mayUseSchema)},
	{"has_schema_privilege(name|oid,text|oid,text) bool", asUser(1, mayUseSchema)},
	{"has_database_privilege(text,text) bool", asUser(0, mayUseDatabase)},
	{"has_database_privilege(name|oid,text,text) bool", asUser(1, mayUseDatabase)},
	{"pg_has_role(name|oid,text) bool", asUser(0, hasRole)},
	{"pg_has_role(name|oid,name|oid,text) bool", asUser(1, hasRole)},
}

func (c call) directory() *system.Directory { return c.System.Directory() }

func (c call) flag(i int) bool { return i < len(c.args) && c.args[i].IsTrue() }

// oid reads the first argument, which is an OID or a name.
func (c call) oid(alias value.Type) (int, error) {
	switch {
	case c.args[0].Kind() != value.KindString:
		return c.int(0), nil
	case alias == datum.Regclass:
		return c.System.OIDOf(alias, c.text(0))
	}
	return c.System.OIDOf(alias, definition.Quote(c.text(0)))
}

func found(s string) (value.Value, error) {
	if s == "" {
		return value.Null, nil
	}
	return text(s)
}

func absent(call) (value.Value, error) { return value.Null, nil }

func aboutRelation(f func(*system.Directory, *system.Relation) (value.Value, error)) body {
	return func(c call) (value.Value, error) {
		d := c.directory()
		if r := d.Relation(c.int(0)); r != nil {
			return f(d, r)
		}
		return value.Null, nil
	}
}

// prettySize takes the first unit in which a size is under ten of the next.
func prettySize(c call) (value.Value, error) {
	const limit = 10 << 10
	size, units := float64(c.args[0].Int()), []string{"bytes", "kB", "MB", "GB", "TB", "PB"}
	for len(units) > 1 && math.Abs(math.Round(size)) >= limit {
		size, units = size/1024, units[1:]
	}
	return text(strconv.Itoa(int(math.Round(size))) + " " + units[0])
}

func formatType(c call) (value.Value, error) {
	d := c.directory()
	switch t, _, ok := d.TypeOf(c.int(0)); {
	case c.args[0].IsNull():
		return value.Null, nil
	case c.int(0) == 0:
		return text("-")
	case !ok:
		return text("???")
	case c.args[1].IsNull():
		return text(d.TypeName(t))
	default:
		return text(d.ModifiedType(t, c.int(1)))
	}
}

// asUser runs a test of privileges for the role that the first named arguments give, or the session's.
func asUser(named int, test func(c call, role string) (value.Value, error)) body {
	return func(c call) (value.Value, error) {
		if named == 0 {
			return test(c, c.currentRole())
		}
		oid, err := c.oid(datum.Regrole)
		if err != nil {
			return value.Null, err
		}
		c.args = c.args[1:]
		return test(c, c.directory().RoleName(oid))
	}
}

// holdsAny tests the list of privileges in the last argument.
func (c call) holdsAny(held catalog.Privileges, known map[string]catalog.Privileges) (value.Value, error) {
	holds := false
	for word := range strings.SplitSeq(c.text(len(c.args)-1), ",") {
		name, grantable := strings.CutSuffix(strings.ToUpper(strings.TrimSpace(word)), " WITH GRANT OPTION")
		needed, ok := known[name]
		if !ok {
			return value.Null, failure.New("22023", `unrecognized privilege type: "%s"`, strings.TrimSpace(word))
		} else if grantable {
			needed |= catalog.GrantOption
		}
		holds = holds || held&needed == needed
	}
	return value.Bool(holds), nil
}

var relationPrivileges = map[string]catalog.Privileges{
	"SELECT": catalog.Select, "INSERT": catalog.Insert, "UPDATE": catalog.Update, "DELETE": catalog.Delete, "TRUNCATE": catalog.Truncate,
	"REFERENCES": catalog.References, "TRIGGER": catalog.Trigger, "MAINTAIN": catalog.Maintain, "USAGE": catalog.Usage,
}

func mayUseRelation(c call, role string) (value.Value, error) {
	oid, err := c.oid(datum.Regclass)
	switch r := c.directory().Relation(oid); {
	case r == nil:
		return value.Null, err
	case r.Table == nil:
		return c.holdsAny(catalog.Select, relationPrivileges)
	default:
		return c.holdsAny(c.held(role, r.Table.Securable(), r.Table.Access), relationPrivileges)
	}
}

func mayUseSchema(c call, role string) (value.Value, error) {
	oid, err := c.oid(datum.Regnamespace)
	if err != nil {
		return value.Null, err
	}
	return c.holdsAny(c.held(role, catalog.OfSchema, c.directory().SchemaAccess(oid)), map[string]catalog.Privileges{"USAGE": catalog.Usage, "CREATE": catalog.Create})
}

func mayUseDatabase(c call, role string) (value.Value, error) {
	if c.host.Catalog().Database(c.text(0)) == nil {
		return value.Null, failure.New("3D000", `database "%s" does not exist`, c.text(0))
	}
	return c.holdsAny(c.held(role, catalog.OfDatabase, c.host.Catalog().Database(c.text(0)).Access),
		map[string]catalog.Privileges{"CONNECT": catalog.Connect, "CREATE": catalog.Create, "TEMP": catalog.CreateTemporary, "TEMPORARY": catalog.CreateTemporary})
}

// held returns a role's privileges on an object, which only its owner can pass on.
func (c call) held(name string, kind catalog.Securable, a catalog.Access) catalog.Privileges {
	role := c.directory().Role(name)
	if role.Owns(a) {
		return role.On(kind, a) | catalog.GrantOption
	}
	return role.On(kind, a)
}

func (c call) currentRole() string {
	return cmp.Or(c.host.Values(false).Role, c.host.Info().Account.User)
}

func hasRole(c call, role string) (value.Value, error) {
	oid, err := c.oid(datum.Regrole)
	d := c.directory()
	if strings.EqualFold(c.text(len(c.args)-1), "USAGE") {
		return value.Bool(d.Role(role).Owns(catalog.Access{Owner: d.RoleName(oid)})), err
	}
	return value.Bool(d.Catalog.MayBecome(d.Account(role), d.RoleName(oid))), err
}
