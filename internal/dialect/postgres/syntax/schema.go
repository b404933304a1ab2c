package syntax

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/oliphant"
	pg "github.com/sqlc-dev/oliphant/ast"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/value"
)

const cascade = pg.DropBehavior_DROP_CASCADE

func (t *translator) definition(n *pg.Node) (ast.Statement, string) {
	if statement, tag := t.object(n); statement != nil {
		return statement, tag
	}
	switch s := n.Node.(type) {
	case *pg.Node_CreateStmt:
		return t.createTable(s.CreateStmt), "CREATE TABLE"
	case *pg.Node_AlterTableStmt:
		return t.alterTable(s.AlterTableStmt), "ALTER " + objectName(s.AlterTableStmt.Objtype)
	case *pg.Node_RenameStmt:
		return t.rename(s.RenameStmt), "ALTER TABLE"
	case *pg.Node_IndexStmt:
		return t.createIndex(s.IndexStmt), "CREATE INDEX"
	case *pg.Node_DropStmt:
		return t.drop(s.DropStmt), "DROP " + objectName(s.DropStmt.RemoveType)
	case *pg.Node_TruncateStmt:
		names := t.tableNames(s.TruncateStmt.Relations)
		return &ast.Truncate{Name: names[0], Others: names[1:], Cascade: s.TruncateStmt.Behavior == cascade, Restart: s.TruncateStmt.RestartSeqs}, "TRUNCATE TABLE"
	case *pg.Node_CreateSeqStmt:
		c := s.CreateSeqStmt
		without("a temporary sequence", isTemporary(c.Sequence))
		return &ast.CreateSequence{Name: t.tableName(c.Sequence), IfNotExists: c.IfNotExists, Options: t.sequenceOptions(c.Options)}, "CREATE SEQUENCE"
	case *pg.Node_CreatedbStmt:
		return createDatabase(s.CreatedbStmt), "CREATE DATABASE"
	case *pg.Node_DropdbStmt:
		return &ast.DropDatabase{Name: s.DropdbStmt.Dbname, IfExists: s.DropdbStmt.MissingOk, Force: len(s.DropdbStmt.Options) > 0}, "DROP DATABASE"
	case *pg.Node_CreateTableAsStmt:
		if s.CreateTableAsStmt.Into.SkipData {
			return t.createTableAs(s.CreateTableAsStmt), "CREATE TABLE AS"
		}
		return t.createTableAs(s.CreateTableAsStmt), "SELECT"
	case *pg.Node_ViewStmt:
		return t.createView(s.ViewStmt), "CREATE VIEW"
	case *pg.Node_MergeStmt:
		unsupported("MERGE")
	}
	t.unsupportedStatement()
	return nil, ""
}

func isTemporary(r *pg.RangeVar) bool { return r.Relpersistence == "t" }

func createDatabase(s *pg.CreatedbStmt) ast.Statement {
	database := catalog.Database{Name: s.Dbname, Collation: namedType("text", nil).Collation}
	for _, option := range options(s.Options) {
		switch argument := spelling(option.Arg); option.Defname {
		case "owner":
			database.Owner = argument
		case "encoding":
			checkEncoding(argument)
		case "template":
			without("a database as a template", argument != "template0" && argument != "template1")
		case "locale", "lc_collate", "lc_ctype":
			without("the locale "+argument, argument != "C" && argument != "POSIX" && !strings.HasPrefix(argument, "C."))
		default:
			unsupported("the database option " + spaced(option.Defname))
		}
	}
	return &ast.CreateDatabase{Database: database}
}

// createTable accepts storage parameters and UNLOGGED, which change no result.
func (t *translator) createTable(s *pg.CreateStmt) ast.Statement {
	checkNewTableName(s.Relation.Relname)
	without("partitioning", s.Partbound != nil || s.Partspec != nil)
	without("INHERITS", len(s.InhRelations) > 0)
	without("a typed table", s.OfTypename != nil)
	without("ON COMMIT", s.Oncommit == pg.OnCommitAction_ONCOMMIT_DROP || s.Oncommit == pg.OnCommitAction_ONCOMMIT_DELETE_ROWS)
	without("TABLESPACE", s.Tablespacename != "")
	without("a table access method", s.AccessMethod != "" && s.AccessMethod != "heap")
	d := &tableDefinition{translator: t, table: s.Relation.Relname}
	for _, n := range s.TableElts {
		if like := n.GetTableLikeClause(); like != nil {
			d.columns = append(d.columns, t.likeTable(like))
		} else if column := n.GetColumnDef(); column != nil {
			d.addColumn(column, false)
		} else {
			d.addConstraint(n.GetConstraint(), nil)
		}
	}
	return &ast.CreateTable{Name: t.tableName(s.Relation), Temporary: isTemporary(s.Relation), IfNotExists: s.IfNotExists, Changes: d.changes()}
}

func (t *translator) alterTable(s *pg.AlterTableStmt) ast.Statement {
	if c := s.Cmds[0].GetAlterTableCmd(); c.Subtype == pg.AlterTableType_AT_ChangeOwner && len(s.Cmds) == 1 {
		return &ast.AlterRelation{Name: t.tableName(s.Relation), IfExists: s.MissingOk, Owner: cmp.Or(t.roleOf(c.Newowner), t.currentName())}
	}
	without("ALTER "+objectName(s.Objtype), s.Objtype != pg.ObjectType_OBJECT_TABLE)
	if !s.MissingOk && !slices.ContainsFunc(s.Cmds, changesDefinition) {
		return &ast.Nothing{Tables: []catalog.Name{t.tableName(s.Relation)}}
	}
	d := &tableDefinition{translator: t, table: s.Relation.Relname}
	for _, n := range s.Cmds {
		d.alter(n.GetAlterTableCmd())
	}
	return &ast.AlterTable{Name: t.tableName(s.Relation), IfExists: s.MissingOk, Changes: d.changes()}
}

// changesDefinition is false for storage parameters, which only take the lock that ANALYZE does.
func changesDefinition(n *pg.Node) bool {
	kind := n.GetAlterTableCmd().Subtype
	return kind != pg.AlterTableType_AT_SetRelOptions && kind != pg.AlterTableType_AT_ResetRelOptions
}

func (d *tableDefinition) alter(c *pg.AlterTableCmd) {
	switch c.Subtype {
	case pg.AlterTableType_AT_AddColumn:
		d.addColumn(c.Def.GetColumnDef(), c.MissingOk)
	case pg.AlterTableType_AT_AddConstraint:
		d.unchecked = c.Def.GetConstraint().SkipValidation
		d.addConstraint(c.Def.GetConstraint(), nil)
		d.unchecked = false
	case pg.AlterTableType_AT_ValidateConstraint:
		d.checks = append(d.checks, &ast.Validate{Name: c.Name})
	case pg.AlterTableType_AT_AddIdentity:
		k := c.Def.GetConstraint()
		d.checks = append(d.checks, &ast.SetIdentity{Column: c.Name, Add: true, Always: new(k.GeneratedWhen == "a"), Options: d.sequenceOptions(k.Options)})
	case pg.AlterTableType_AT_SetIdentity:
		set := &ast.SetIdentity{Column: c.Name, Options: d.sequenceOptions(c.Def.GetList().Items)}
		for _, option := range options(c.Def.GetList().Items) {
			if option.Defname == "generated" {
				set.Always = new(option.Arg.GetInteger().Ival == 'a')
			}
		}
		d.checks = append(d.checks, set)
	case pg.AlterTableType_AT_DropIdentity:
		d.columns = append(d.columns, &ast.SetIdentity{Column: c.Name, Drop: true, IfExists: c.MissingOk})
	case pg.AlterTableType_AT_SetStatistics, pg.AlterTableType_AT_SetStorage, pg.AlterTableType_AT_SetCompression,
		pg.AlterTableType_AT_ReplicaIdentity, pg.AlterTableType_AT_ClusterOn, pg.AlterTableType_AT_SetLogged, pg.AlterTableType_AT_SetUnLogged,
		pg.AlterTableType_AT_EnableTrigAll, pg.AlterTableType_AT_EnableTrigUser, pg.AlterTableType_AT_DisableTrigUser: // no result depends on these
	case pg.AlterTableType_AT_DropColumn:
		d.drops = append(d.drops, &ast.Remove{Object: ast.ObjectColumn, Name: c.Name, IfExists: c.MissingOk, Cascade: c.Behavior == cascade})
	case pg.AlterTableType_AT_DropConstraint:
		d.drops = append(d.drops, &ast.Remove{Object: ast.ObjectConstraint, Name: c.Name, IfExists: c.MissingOk, Cascade: c.Behavior == cascade})
	case pg.AlterTableType_AT_ColumnDefault:
		d.columns = append(d.columns, &ast.SetDefault{Column: c.Name, Default: d.defaultText(c.Def)})
	case pg.AlterTableType_AT_SetNotNull, pg.AlterTableType_AT_DropNotNull:
		d.columns = append(d.columns, &ast.SetNotNull{Column: c.Name, NotNull: c.Subtype == pg.AlterTableType_AT_SetNotNull})
	case pg.AlterTableType_AT_AlterColumnType:
		column := c.Def.GetColumnDef()
		checkCollation(column.CollClause.GetCollname())
		change := &ast.SetType{Column: c.Name, Type: d.resolvedType(column.TypeName)}
		if column.RawDefault != nil {
			change.Using = writeExpr(column.RawDefault)
		}
		d.columns = append(d.columns, change)
	default:
		unsupported("ALTER TABLE " + spaced(strings.TrimPrefix(c.Subtype.String(), "AT_")))
	}
}

func (t *translator) rename(s *pg.RenameStmt) ast.Statement {
	var change ast.Change
	switch {
	case slices.Contains(relationKinds, s.RenameType):
		checkNewTableName(s.Newname)
		return &ast.AlterRelation{Name: t.tableName(s.Relation), IfExists: s.MissingOk, Rename: s.Newname}
	case s.RenameType == pg.ObjectType_OBJECT_COLUMN && s.RelationType == pg.ObjectType_OBJECT_TABLE:
		change = &ast.Rename{Object: ast.ObjectColumn, From: s.Subname, To: s.Newname}
	case s.RenameType == pg.ObjectType_OBJECT_TABCONSTRAINT:
		change = &ast.Rename{Object: ast.ObjectConstraint, From: s.Subname, To: s.Newname}
	default:
		unsupported("RENAME " + strings.TrimPrefix(objectName(s.RenameType), "TAB"))
	}
	return &ast.AlterTable{Name: t.tableName(s.Relation), IfExists: s.MissingOk, Changes: []ast.Change{change}}
}

// createIndex makes an ordered index in place of a hash one, and only declares the other kinds.
// Since those are never unique, only the choice of a plan could tell.
func (t *translator) createIndex(s *pg.IndexStmt) ast.Statement {
	declared := slices.Contains([]string{"gin", "gist", "spgist", "brin"}, s.AccessMethod)
	without("such an index with the method "+s.AccessMethod, s.AccessMethod != "btree" && (s.Unique || s.AccessMethod != "hash" && !declared))
	without("NULLS NOT DISTINCT", s.NullsNotDistinct)
	without("TABLESPACE", s.TableSpace != "")
	index := &ast.AddIndex{
		Name: s.Idxname, Unique: s.Unique, IfNotExists: s.IfNotExists, Parts: each(s.IndexParams, keyPart), Where: optionalText(s.WhereClause),
		Include: each(s.IndexIncludingParams, func(n *pg.Node) string { return keyPart(n).Column }),
	}
	for i, p := range index.Parts {
		if declared && p.Expr == "" {
			index.Parts[i].Expr, index.Parts[i].Label = writeExpr(oliphant.MakeColumnRefNode([]*pg.Node{oliphant.MakeStrNode(p.Column)}, 0)), p.Column
		}
	}
	if declared {
		index.Method = s.AccessMethod
	}
	return &ast.AlterTable{Name: t.tableName(s.Relation), IndexOnly: true, Concurrently: s.Concurrent, Changes: []ast.Change{index}}
}

// keyPart ignores the place of NULL, on which only the choice of a plan could depend.
func keyPart(n *pg.Node) ast.KeyPart {
	e := n.GetIndexElem()
	checkCollation(e.Collation)
	part := ast.KeyPart{Column: e.Name, Class: builtin(e.Opclass), Descending: e.Ordering == pg.SortByDir_SORTBY_DESC}
	if name, _ := outputName(e.Expr); e.Expr.GetColumnRef() != nil {
		part.Column = name
	} else if part.Expr = optionalText(e.Expr); name != "?column?" {
		part.Label = name
	}
	return part
}

func (t *translator) drop(s *pg.DropStmt) ast.Statement {
	statement := "DROP " + objectName(s.RemoveType)
	switch s.RemoveType {
	case pg.ObjectType_OBJECT_TABLE:
		return &ast.DropTables{Names: each(s.Objects, t.dottedName), IfExists: s.MissingOk, Cascade: s.Behavior == cascade}
	case pg.ObjectType_OBJECT_SCHEMA:
		return &ast.DropSchemas{Names: words(s.Objects), IfExists: s.MissingOk, Cascade: s.Behavior == cascade}
	case pg.ObjectType_OBJECT_EXTENSION:
		return t.dropExtensions(words(s.Objects), s.MissingOk)
	case pg.ObjectType_OBJECT_VIEW:
		return &ast.DropViews{Names: each(s.Objects, t.dottedName), IfExists: s.MissingOk, Cascade: s.Behavior == cascade}
	case pg.ObjectType_OBJECT_INDEX:
		return &ast.DropIndexes{Concurrently: s.Concurrent, Names: each(s.Objects, t.dottedName), IfExists: s.MissingOk}
	case pg.ObjectType_OBJECT_SEQUENCE:
		return &ast.DropSequences{Cascade: s.Behavior == cascade, Names: each(s.Objects, t.dottedName), IfExists: s.MissingOk}
	}
	unsupported(statement)
	return nil
}

func (t *translator) sequenceOptions(nodes []*pg.Node) (o ast.SequenceOptions) {
	for _, option := range options(nodes) {
		switch option.Defname {
		case "as":
			o.Size = integerSize(typeOf(option.Arg.GetTypeName()), "sequence type")
		case "start":
			o.Start = integerOption(option)
		case "increment":
			o.Increment = integerOption(option)
		case "minvalue":
			o.Least, o.NoLeast = integerOption(option), option.Arg == nil
		case "maxvalue":
			o.Greatest, o.NoGreatest = integerOption(option), option.Arg == nil
		case "cycle":
			o.Cycle = new(enabled(option))
		case "restart":
			o.Restart, o.RestartAt = true, integerOption(option)
		case "sequence_name":
			o.Name = last(option.Arg.GetList().Items)
		case "generated": // it is the column's
		case "owned_by":
			parts := words(option.Arg.GetList().Items)
			if o.OwnedBy = new(ast.SequenceOwner); len(parts) > 1 {
				o.OwnedBy.Table, o.OwnedBy.Column = t.nameOf(parts[:len(parts)-1]), parts[len(parts)-1]
			}
		case "cache":
			without("a sequence with a CACHE other than 1", *integerOption(option) != 1)
		default:
			unsupported("the sequence option " + spaced(option.Defname))
		}
	}
	return o
}

func integerSize(t value.Type, what string) int {
	if t.Kind != value.KindInt || t.Name != "" {
		fail("22023", "%s must be smallint, integer, or bigint", what)
	}
	return t.Size
}

// integerOption is nil for an option such as NO MAXVALUE.
func integerOption(option *pg.DefElem) *int64 {
	if option.Arg == nil {
		return nil
	}
	n, err := strconv.ParseInt(spelling(option.Arg), 10, 64)
	if err != nil {
		fail("22P02", `invalid input syntax for type bigint: "%s"`, spelling(option.Arg))
	}
	return &n
}
