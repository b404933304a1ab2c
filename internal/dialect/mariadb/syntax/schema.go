package syntax

import (
	"strings"

	tree "github.com/sqlc-dev/marino/ast"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/value"
)

func (t *translator) definition(node tree.StmtNode) ast.Statement {
	refuseIf(len(t.placeholders) > 0, "placeholders in "+t.leadingWords())
	switch n := node.(type) {
	case *tree.CreateDatabaseStmt:
		return createDatabase(n)
	case *tree.DropDatabaseStmt:
		return &ast.DropDatabase{Name: n.Name.O, IfExists: n.IfExists}
	case *tree.CreateTableStmt:
		return t.createTable(n)
	case *tree.AlterTableStmt:
		// marino reads IGNORE but leaves it out of the tree.
		s := &ast.AlterTable{Name: tableName(n.Table), Ignore: strings.EqualFold(strings.Fields(t.text)[1], "IGNORE"), Wait: t.wait}
		for _, spec := range n.Specs {
			if spec.Tp == tree.AlterTableAlgorithm {
				s.Algorithm = algorithms[spec.Algorithm]
			} else {
				s.Changes = append(s.Changes, t.alteration(spec)...)
			}
		}
		return s
	case *tree.CreateIndexStmt:
		refuseIf(n.KeyType > tree.IndexKeyTypeUnique, "full-text and spatial indexes")
		index := addIndex(n.IndexName, n.IndexPartSpecifications, n.IndexOption)
		index.Unique, index.IfNotExists = n.KeyType == tree.IndexKeyTypeUnique, n.IfNotExists
		return t.indexStatement(n.Table, index, n.LockAlg)
	case *tree.DropIndexStmt:
		drop := &ast.Remove{Object: ast.ObjectIndex, Name: n.IndexName, IfExists: n.IfExists}
		return t.indexStatement(n.Table, drop, n.LockAlg)
	case *tree.DropTableStmt:
		s := &ast.DropTables{Temporary: n.TemporaryKeyword != tree.TemporaryNone, IfExists: n.IfExists, Wait: t.wait}
		for _, table := range n.Tables {
			s.Names = append(s.Names, tableName(table))
		}
		return s
	case *tree.TruncateTableStmt:
		return &ast.Truncate{Name: tableName(n.Table), Wait: t.wait}
	case *tree.RenameTableStmt:
		s := &ast.RenameTables{}
		for _, pair := range n.TableToTables {
			s.From, s.To = append(s.From, tableName(pair.OldTable)), append(s.To, tableName(pair.NewTable))
		}
		return s
	}
	unsupported(t.leadingWords())
	return nil
}

var algorithms = map[tree.AlgorithmType]ast.Algorithm{
	tree.AlgorithmTypeInstant: ast.Instant, tree.AlgorithmTypeInplace: ast.InPlace, tree.AlgorithmTypeCopy: ast.Rewrite,
}

func (t *translator) indexStatement(table *tree.TableName, change ast.Change, how *tree.IndexLockAndAlgorithm) ast.Statement {
	s := &ast.AlterTable{Name: tableName(table), Changes: []ast.Change{change}, IndexOnly: true, Wait: t.wait}
	if how != nil {
		s.Algorithm = algorithms[how.AlgorithmTp]
	}
	return s
}

func createDatabase(n *tree.CreateDatabaseStmt) ast.Statement {
	s := &ast.CreateDatabase{Database: catalog.Database{Name: n.Name.O, Collation: DefaultCollation}, IfNotExists: n.IfNotExists}
	for _, option := range n.Options {
		switch option.Tp {
		case tree.DatabaseOptionCharset:
			if collation := mustCharset(option.Value); CharsetOf(collation) != CharsetOf(s.Database.Collation) {
				s.Database.Collation = collation
			}
		case tree.DatabaseOptionCollate:
			s.Database.Collation = mustCollation(option.Value)
		default:
			unsupported("database options other than CHARACTER SET and COLLATE")
		}
	}
	return s
}

func (t *translator) createTable(n *tree.CreateTableStmt) ast.Statement {
	refuseIf(n.Partition != nil, "partitions")
	refuseIf(n.OnDuplicate != tree.OnDuplicateKeyHandlingError, "IGNORE and REPLACE in CREATE TABLE … SELECT")
	refuseIf(n.TemporaryKeyword == tree.TemporaryGlobal, "GLOBAL TEMPORARY")
	s := &ast.CreateTable{Name: tableName(n.Table), Temporary: n.TemporaryKeyword != tree.TemporaryNone, IfNotExists: n.IfNotExists}
	if n.ReferTable != nil {
		s.Like = new(tableName(n.ReferTable))
	}
	s.Changes = append(t.elements(&tree.AlterTableSpec{NewColumns: n.Cols, NewConstraints: n.Constraints}), tableOptions(n.Options))
	if n.Select != nil {
		return t.createTableAs(s, t.query(n.Select))
	}
	return s
}

// elements translates the columns and constraints that a statement adds or redefines.
func (t *translator) elements(spec *tree.AlterTableSpec) (changes []ast.Change) {
	for _, definition := range spec.NewColumns {
		put, constraints := t.column(definition)
		put.Optional = spec.IfExists || spec.IfNotExists
		if spec.OldColumnName != nil {
			put.Replaces = spec.OldColumnName.Name.O
		} else if spec.Tp == tree.AlterTableModifyColumn {
			put.Replaces = put.Column.Name
		}
		if at := spec.Position; at != nil {
			if put.First = at.Tp == tree.ColumnPositionFirst; at.Tp == tree.ColumnPositionAfter {
				put.After = at.RelativeColumn.Name.O
			}
		}
		changes = append(append(changes, put), constraints...)
	}
	for _, constraint := range spec.NewConstraints {
		changes = append(changes, t.constraint(constraint))
	}
	return changes
}

func (t *translator) alteration(spec *tree.AlterTableSpec) []ast.Change {
	var change ast.Change
	switch spec.Tp {
	case tree.AlterTableAddColumns, tree.AlterTableModifyColumn, tree.AlterTableChangeColumn:
		return t.elements(spec)
	case tree.AlterTableAddConstraint:
		change = t.constraint(spec.Constraint)
	case tree.AlterTableOption:
		change = tableOptions(spec.Options)
	case tree.AlterTableDropColumn:
		change = &ast.Remove{Object: ast.ObjectColumn, Name: spec.OldColumnName.Name.O, IfExists: spec.IfExists}
	case tree.AlterTableDropPrimaryKey:
		change = &ast.Remove{Object: ast.ObjectIndex, Name: "PRIMARY"}
	case tree.AlterTableDropIndex:
		change = &ast.Remove{Object: ast.ObjectIndex, Name: spec.Name, IfExists: spec.IfExists}
	case tree.AlterTableDropForeignKey:
		change = &ast.Remove{Object: ast.ObjectForeignKey, Name: spec.Name, IfExists: spec.IfExists}
	case tree.AlterTableDropCheck:
		change = &ast.Remove{Object: ast.ObjectConstraint, Name: spec.Constraint.Name}
	case tree.AlterTableRenameColumn:
		change = &ast.Rename{Object: ast.ObjectColumn, From: spec.OldColumnName.Name.O, To: spec.NewColumnName.Name.O}
	case tree.AlterTableRenameIndex:
		change = &ast.Rename{Object: ast.ObjectIndex, From: spec.FromKey.O, To: spec.ToKey.O}
	case tree.AlterTableRenameTable:
		change = &ast.SetOptions{Name: new(tableName(spec.NewTable))}
	case tree.AlterTableForce:
		change = &ast.SetOptions{Rebuild: true}
	case tree.AlterTableAlterColumn:
		set := &ast.SetDefault{Column: spec.NewColumns[0].Name.Name.O}
		if options := spec.NewColumns[0].Options; len(options) > 0 {
			set.Default = t.stored(options[0].Expr)
		}
		change = set
	case tree.AlterTableLock: // others wait for the change even so, and read what they would have
		return nil
	case tree.AlterTableEnableKeys, tree.AlterTableDisableKeys: // InnoDB has no such state
		return nil
	default:
		unsupported("ALTER TABLE … " + restore(spec))
	}
	return []ast.Change{change}
}

func tableOptions(options []*tree.TableOption) ast.Change {
	set := &ast.SetOptions{}
	for _, option := range options {
		switch option.Tp {
		case tree.TableOptionEngine:
			refuseIf(!strings.EqualFold(option.StrValue, "InnoDB"), "ENGINE="+option.StrValue)
			set.Rebuild = true
		case tree.TableOptionCharset:
			if option.UintValue == tree.TableOptionCharsetWithConvertTo {
				refuseIf(option.Default || mustCharset(option.StrValue) == value.Binary, "CONVERT TO CHARACTER SET DEFAULT or binary")
				set.Convert = true
			}
			if collation := mustCharset(option.StrValue); set.Collation == nil {
				set.Collation = &collation
			}
		case tree.TableOptionCollate:
			set.Collation = new(mustCollation(option.StrValue))
		case tree.TableOptionAutoIncrement:
			set.AutoIncrement = &option.UintValue
		case tree.TableOptionComment:
			set.Comment = &option.StrValue
		case tree.TableOptionRowFormat, tree.TableOptionKeyBlockSize, tree.TableOptionAvgRowLength, tree.TableOptionMaxRows,
			tree.TableOptionMinRows, tree.TableOptionPackKeys, tree.TableOptionCheckSum, tree.TableOptionDelayKeyWrite,
			tree.TableOptionPageChecksum, tree.TableOptionPageCompressed, tree.TableOptionPageCompressionLevel,
			tree.TableOptionStatsPersistent, tree.TableOptionStatsAutoRecalc, tree.TableOptionStatsSamplePages:
			// These only tune the layout on disk.
		default:
			unsupported("the table option " + restore(option))
		}
	}
	return set
}
