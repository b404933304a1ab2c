package syntax

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	pg "github.com/sqlc-dev/oliphant/ast"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sqlerr"
)

var relationKinds = []pg.ObjectType{pg.ObjectType_OBJECT_TABLE, pg.ObjectType_OBJECT_VIEW, pg.ObjectType_OBJECT_SEQUENCE, pg.ObjectType_OBJECT_INDEX}

var routineKinds = []pg.ObjectType{
	pg.ObjectType_OBJECT_FUNCTION, pg.ObjectType_OBJECT_PROCEDURE, pg.ObjectType_OBJECT_ROUTINE, pg.ObjectType_OBJECT_TRIGGER,
}

func isRoutine(kind pg.ObjectType) bool { return slices.Contains(routineKinds, kind) }

// routine returns a statement about a routine or a trigger, or nil for any other.
func (t *translator) routine(n *pg.Node) (ast.Statement, string) {
	about := func(kinds ...pg.ObjectType) bool { return slices.ContainsFunc(kinds, isRoutine) }
	if n.GetCreateFunctionStmt() == nil && n.GetCreateTrigStmt() == nil && n.GetAlterFunctionStmt() == nil &&
		!about(n.GetDropStmt().GetRemoveType(), n.GetCommentStmt().GetObjtype(), n.GetAlterOwnerStmt().GetObjectType(), n.GetRenameStmt().GetRenameType()) {
		return nil, ""
	}
	l := lexer{text: t.text}
	first := l.first()
	kind := first
	for kind.kind != endOfText && !l.isAny(kind, "function", "procedure", "routine", "trigger") {
		kind = l.next()
	}
	name := l.next()
	for l.isAny(name, "if", "exists") {
		name = l.next()
	}
	for ahead := l; l.is(ahead.next(), "."); l = ahead {
		name.end = ahead.next().end
	}
	tag := strings.ToUpper(t.text[first.start:first.end] + " " + t.text[kind.start:kind.end])
	return &ast.Skipped{What: tag + " " + t.text[name.start:name.end]}, tag
}

// object translates the statements about schemas, extensions, comments and owners, or returns nil.
func (t *translator) object(n *pg.Node) (ast.Statement, string) {
	switch s := n.Node.(type) {
	case *pg.Node_CreateSchemaStmt:
		c := s.CreateSchemaStmt
		without("CREATE SCHEMA with statements inside", len(c.SchemaElts) > 0)
		name := cmp.Or(c.Schemaname, c.Authrole.GetRolename())
		if strings.HasPrefix(name, systemPrefix) || name == "" || name == informationSchema {
			fail("42939", `unacceptable schema name "%s"`, name)
		}
		return &ast.CreateSchema{Name: name, Owner: t.roleOf(c.Authrole), IfNotExists: c.IfNotExists}, "CREATE SCHEMA"
	case *pg.Node_AlterObjectSchemaStmt:
		c := s.AlterObjectSchemaStmt
		without("SET SCHEMA of a "+objectName(c.ObjectType), !slices.Contains(relationKinds, c.ObjectType))
		return &ast.AlterRelation{Name: t.tableName(c.Relation), IfExists: c.MissingOk, Schema: c.Newschema}, "ALTER " + objectName(c.ObjectType)
	case *pg.Node_AlterOwnerStmt:
		if !isRoutine(s.AlterOwnerStmt.ObjectType) {
			return t.alterOwner(s.AlterOwnerStmt), "ALTER " + objectName(s.AlterOwnerStmt.ObjectType)
		}
	case *pg.Node_AlterSeqStmt:
		c := s.AlterSeqStmt
		return &ast.AlterSequence{Name: t.tableName(c.Sequence), IfExists: c.MissingOk, Options: t.sequenceOptions(c.Options)}, "ALTER SEQUENCE"
	case *pg.Node_CommentStmt:
		return t.comment(s.CommentStmt), "COMMENT"
	case *pg.Node_CreateExtensionStmt:
		return t.createExtension(s.CreateExtensionStmt), "CREATE EXTENSION"
	}
	return t.routine(n)
}

func (t *translator) comment(s *pg.CommentStmt) ast.Statement {
	name, items := s.Object.GetString_().GetSval(), s.Object.GetList().GetItems()
	switch s.Objtype {
	case pg.ObjectType_OBJECT_COLUMN, pg.ObjectType_OBJECT_TABCONSTRAINT:
		c := &ast.AlterRelation{Name: t.nameOf(words(items[:len(items)-1])), Comment: &s.Comment, Part: last(items)}
		if s.Objtype == pg.ObjectType_OBJECT_COLUMN {
			c.Object = ast.ObjectColumn
		}
		return c
	case pg.ObjectType_OBJECT_EXTENSION: // each keeps its own description
		return &ast.Nothing{}
	case pg.ObjectType_OBJECT_DATABASE:
		without("COMMENT on another database", name != t.host.Info().Database)
		return &ast.EditDatabase{Edit: func(d *catalog.Database) { d.Comment = s.Comment }}
	case pg.ObjectType_OBJECT_SCHEMA:
		return &ast.EditDatabase{Permitted: true, Check: t.ownsSchema(name), Edit: func(d *catalog.Database) {
			d.Schemas = d.AllSchemas()
			d.Schemas[slices.IndexFunc(d.Schemas, func(x catalog.Schema) bool { return x.Name == name })].Comment = s.Comment
		}}
	}
	if skipped, _ := t.routine(&pg.Node{Node: &pg.Node_CommentStmt{CommentStmt: s}}); skipped != nil {
		return skipped
	}
	without("COMMENT ON "+objectName(s.Objtype), !slices.Contains(relationKinds, s.Objtype))
	return &ast.AlterRelation{Name: t.dottedName(s.Object), Comment: &s.Comment}
}

func (t *translator) ownsSchema(name string) func(*catalog.Catalog, *catalog.Database) error {
	return func(_ *catalog.Catalog, d *catalog.Database) error {
		if !d.HasSchema(name) {
			return sqlerr.UnknownSchema.New(name)
		}
		return t.currentRole().RequireOwner(catalog.OfSchema, d.Schema(name).Access, name)
	}
}

func needsSchema(name string) func(*catalog.Catalog, *catalog.Database) error {
	return func(_ *catalog.Catalog, d *catalog.Database) error {
		if !d.HasSchema(name) && name != systemSchema {
			return sqlerr.UnknownSchema.New(name)
		}
		return nil
	}
}

func (t *translator) hasExtension(name string) bool {
	return name == "plpgsql" ||
		slices.ContainsFunc(t.host.Catalog().Database(t.host.Info().Database).Extensions, func(x catalog.Extension) bool { return x.Name == name })
}

// createExtension only records it: its functions are always there.
func (t *translator) createExtension(s *pg.CreateExtensionStmt) ast.Statement {
	without(`the extension "`+s.Extname+`"`, !slices.Contains([]string{"uuid-ossp", "pgcrypto", "plpgsql"}, s.Extname))
	if t.hasExtension(s.Extname) && s.IfNotExists {
		return &ast.Nothing{}
	} else if t.hasExtension(s.Extname) {
		fail("42710", `extension "%s" already exists`, s.Extname)
	}
	added := catalog.Extension{Name: s.Extname, Schema: append(t.host.Schemas(), catalog.DefaultSchema)[0]}
	for _, option := range options(s.Options) {
		if option.Defname == "schema" {
			added.Schema = spelling(option.Arg)
		}
	}
	return &ast.EditDatabase{Check: needsSchema(added.Schema), Edit: func(d *catalog.Database) {
		d.Extensions = append(withoutExtensions(d, added.Name), added)
	}}
}

func withoutExtensions(d *catalog.Database, names ...string) []catalog.Extension {
	return slices.DeleteFunc(d.Extensions, func(x catalog.Extension) bool { return slices.Contains(names, x.Name) })
}

func (t *translator) dropExtensions(names []string, ifExists bool) ast.Statement {
	for _, name := range names {
		if !ifExists && !t.hasExtension(name) {
			fail("42704", `extension "%s" does not exist`, name)
		}
	}
	return &ast.EditDatabase{Edit: func(d *catalog.Database) { d.Extensions = withoutExtensions(d, names...) }}
}

var drawing = regexp.MustCompile(`nextval\('((?:[^']|'')+)'(?:::regclass)?\)`)

// pinSequences names each sequence in full, so that a default does not follow the search path.
func (t *translator) pinSequences(text string) string {
	return drawing.ReplaceAllStringFunc(text, func(call string) string {
		name, err := t.host.Resolve(t.nameOf(datum.SplitNames(strings.ReplaceAll(drawing.FindStringSubmatch(call)[1], "''", "'"))))
		if err != nil {
			refuse(err)
		}
		return catalog.NextValueOf(name)
	})
}
