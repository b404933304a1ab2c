package syntax

import (
	"cmp"
	"strings"

	tree "github.com/sqlc-dev/marino/ast"
	"github.com/sqlc-dev/marino/format"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect/mariadb/failure"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/value"
)

// restore writes a piece of marino's tree as SQL that reads alike under the default options.
func restore(node interface {
	Restore(*format.RestoreCtx) error
}) string {
	const flags = format.RestoreStringSingleQuotes | format.RestoreStringEscapeBackslash | format.RestoreStringWithoutDefaultCharset |
		format.RestoreNameBackQuotes | format.RestoreKeyWordLowercase | format.RestoreSpacesAroundBinaryOperation
	var text strings.Builder
	if err := node.Restore(format.NewRestoreCtx(flags, &text)); err != nil {
		refuse(err)
	}
	return text.String()
}

// stored returns the text that the catalog keeps for an expression.
func (t *translator) stored(node tree.ExprNode) string {
	switch l, isLiteral := t.expr(node).(*ast.Literal); {
	case isLiteral && l.Value.IsNull():
		return "NULL"
	case isLiteral && l.Value.Kind() == value.KindString && !l.Binary:
		return QuoteString(l.Value.Str())
	}
	return restore(node)
}

// column translates a column's definition and the constraints written within it.
func (t *translator) column(n *tree.ColumnDef) (put *ast.PutColumn, constraints []ast.Change) {
	put = &ast.PutColumn{Column: catalog.Column{Name: n.Name.Name.O}}
	c := &put.Column
	c.Type, put.Collated = columnType(c.Name, n.Tp)
	own := []ast.KeyPart{{Column: c.Name}}
	for _, option := range n.Options {
		switch option.Tp {
		case tree.ColumnOptionNotNull, tree.ColumnOptionNull:
			c.NotNull = option.Tp == tree.ColumnOptionNotNull
		case tree.ColumnOptionAutoIncrement:
			c.AutoIncrement, c.NotNull = true, true
		case tree.ColumnOptionDefaultValue:
			c.Default = t.stored(option.Expr)
		case tree.ColumnOptionOnUpdate:
			if c.OnUpdate = t.stored(option.Expr); c.Type.Kind != value.KindDateTime {
				refuse(failure.BadOnUpdate.New(c.Name))
			}
		case tree.ColumnOptionComment:
			c.Comment = t.expr(option.Expr).(*ast.Literal).Value.Str()
		case tree.ColumnOptionCollate:
			if collation := collationIn(n.Tp.GetCharset(), option.StrValue); c.Type.Kind == value.KindString {
				c.Type.Collation, put.Collated = collation, true
			}
		case tree.ColumnOptionPrimaryKey, tree.ColumnOptionUniqKey:
			constraints = append(constraints, &ast.AddIndex{Primary: option.Tp == tree.ColumnOptionPrimaryKey, Unique: true, Parts: own})
		case tree.ColumnOptionCheck:
			refuseIf(!option.Enforced, "NOT ENFORCED")
			constraints = append(constraints, &ast.AddCheck{Check: catalog.Check{Expr: t.stored(option.Expr), Column: c.Name}})
		case tree.ColumnOptionReference:
			constraints = append(constraints, foreignKey(option.ConstraintName, own, option.Refer))
		case tree.ColumnOptionGenerated:
			c.Generated, c.Virtual = t.stored(option.Expr), !option.Stored
		default:
			unsupported("the column option " + restore(option))
		}
	}
	constraints = checkJSON(c, constraints)
	// A bare CURRENT_TIMESTAMP takes the column's precision.
	for _, text := range []*string{&c.Default, &c.OnUpdate} {
		if strings.EqualFold(*text, "current_timestamp()") && c.Type.Kind.IsTemporal() && c.Type.Scale > 0 {
			*text = "current_timestamp(" + value.Int(int64(c.Type.Scale)).String() + ")"
		}
	}
	return put, constraints
}

// checkJSON gives a JSON column its check, and makes JSON of a text column that has that check.
func checkJSON(c *catalog.Column, constraints []ast.Change) []ast.Change {
	valid := "json_valid(" + QuoteName(c.Name) + ")"
	for _, change := range constraints {
		if add, ok := change.(*ast.AddCheck); ok {
			if c.Type.Large && strings.EqualFold(add.Check.Expr, valid) {
				c.Type.Name = value.NameJSONText
			}
			return constraints
		}
	}
	if c.Type.Name == value.NameJSONText {
		constraints = append(constraints, &ast.AddCheck{Check: catalog.Check{Expr: valid, Column: c.Name}})
	}
	return constraints
}

func keyParts(specs []*tree.IndexPartSpecification) (parts []ast.KeyPart) {
	for _, spec := range specs {
		refuseIf(spec.Column == nil, "indexes on expressions")
		parts = append(parts, ast.KeyPart{Column: spec.Column.Name.O, Prefix: max(spec.Length, 0), Descending: spec.Desc})
	}
	return parts
}

func addIndex(name string, specs []*tree.IndexPartSpecification, option *tree.IndexOption) *ast.AddIndex {
	option = cmp.Or(option, &tree.IndexOption{})
	refuseIf(option.Visibility == tree.IndexVisibilityInvisible, "invisible indexes")
	refuseIf(option.Condition != nil, "partial indexes")
	return &ast.AddIndex{Name: name, Parts: keyParts(specs), Comment: option.Comment}
}

func (t *translator) constraint(n *tree.Constraint) ast.Change {
	switch n.Tp {
	case tree.ConstraintCheck:
		refuseIf(!n.Enforced, "NOT ENFORCED")
		return &ast.AddCheck{Check: catalog.Check{Name: n.Name, Expr: t.stored(n.Expr)}}
	case tree.ConstraintForeignKey:
		add := foreignKey(n.Name, keyParts(n.Keys), n.Refer)
		add.IfNotExists = n.IfNotExists
		return add
	case tree.ConstraintFulltext, tree.ConstraintSpatial, tree.ConstraintVector, tree.ConstraintColumnar:
		unsupported("full-text and spatial indexes")
	}
	index := addIndex(n.Name, n.Keys, n.Option)
	index.Primary, index.IfNotExists = n.Tp == tree.ConstraintPrimaryKey, n.IfNotExists
	index.Unique = n.Tp != tree.ConstraintKey && n.Tp != tree.ConstraintIndex
	return index
}

var actions = map[tree.ReferOptionType]catalog.Action{
	tree.ReferOptionCascade: catalog.Cascade, tree.ReferOptionSetNull: catalog.SetNull, tree.ReferOptionNoAction: catalog.NoAction,
}

func foreignKey(name string, parts []ast.KeyPart, to *tree.ReferenceDef) *ast.AddForeignKey {
	onDelete, onUpdate := to.OnDelete.ReferOpt, to.OnUpdate.ReferOpt
	refuseIf(onDelete == tree.ReferOptionSetDefault || onUpdate == tree.ReferOptionSetDefault, "SET DEFAULT in a foreign key")
	fk := catalog.ForeignKey{Name: name, Parent: tableName(to.Table), OnDelete: actions[onDelete], OnUpdate: actions[onUpdate]}
	for _, p := range parts {
		fk.Columns = append(fk.Columns, p.Column)
	}
	for _, p := range keyParts(to.IndexPartSpecifications) {
		fk.ParentColumns = append(fk.ParentColumns, p.Column)
	}
	if fk.ParentColumns == nil {
		fk.ParentColumns = fk.Columns
	}
	return &ast.AddForeignKey{Key: fk}
}
