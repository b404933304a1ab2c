package syntax

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/sqlc-dev/oliphant/ast"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/dialect/postgres/failure"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// typeStatement translates a statement about an enum type, and returns nil for any other.
func (t *translator) typeStatement(n *pg.Node) (ast.Statement, string) {
	switch rename := n.GetRenameStmt(); {
	case n.GetCreateEnumStmt() != nil:
		return t.createEnum(n.GetCreateEnumStmt()), "CREATE TYPE"
	case n.GetAlterEnumStmt() != nil:
		return t.changeEnum(n.GetAlterEnumStmt().TypeName, func(_ *catalog.Database, e catalog.Enum) (catalog.Enum, error) {
			return alterLabel(e, n.GetAlterEnumStmt())
		}), "ALTER TYPE"
	case rename.GetRenameType() == pg.ObjectType_OBJECT_TYPE:
		return t.changeEnum(rename.Object.GetList().GetItems(), func(d *catalog.Database, e catalog.Enum) (catalog.Enum, error) {
			e.Name = rename.Newname
			return e, nameIsFree(d, e)
		}), "ALTER TYPE"
	case n.GetCommentStmt().GetObjtype() == pg.ObjectType_OBJECT_TYPE:
		return t.changeEnum(n.GetCommentStmt().Object.GetTypeName().Names, func(_ *catalog.Database, e catalog.Enum) (catalog.Enum, error) {
			e.Comment = n.GetCommentStmt().Comment
			return e, nil
		}), "COMMENT"
	case n.GetDropStmt().GetRemoveType() == pg.ObjectType_OBJECT_TYPE:
		return t.dropEnums(n.GetDropStmt()), "DROP TYPE"
	}
	return nil, ""
}

// resolvedType is typeOf where an enum's definition is needed at once.
func (t *translator) resolvedType(n *pg.TypeName) value.Type {
	resolved := typeOf(n)
	if t.host == nil {
		return resolved
	}
	resolved, err := datum.Resolve(resolved, t.host.Catalog().Database(t.host.Info().Database), t.host.Schemas())
	if err != nil {
		refuse(err)
	}
	return resolved
}

func nameIsFree(d *catalog.Database, e catalog.Enum) error {
	if d.FindEnum(e.Name, []string{e.Schema}) >= 0 {
		return failure.New("42710", `type "%s" already exists`, e.Name)
	}
	return nil
}

func checkLabel(label string) string {
	if len(label) > 63 {
		fail("42602", `invalid enum label "%s"`, label)
	}
	return label
}

func (t *translator) createEnum(s *pg.CreateEnumStmt) ast.Statement {
	e := &catalog.Enum{Name: last(s.TypeName)}
	for i, label := range words(s.Vals) {
		if slices.Contains(e.Labels, label) {
			fail("23505", `enum label "%s" is given twice`, label)
		}
		*e = e.WithLabel(i, checkLabel(label))
	}
	return &ast.EditDatabase{
		Permitted: true,
		Number:    &e.Number, Edit: func(d *catalog.Database) { d.Enums = append(d.Enums, *e) },
		Check: func(_ *catalog.Catalog, d *catalog.Database) error {
			schemas := slices.Concat(words(s.TypeName[:len(s.TypeName)-1]), t.host.Schemas(), []string{""})
			if e.Schema = schemas[0]; !d.HasSchema(e.Schema) {
				return failure.New("3F000", `schema "%s" does not exist`, e.Schema)
			}
			e.Owner = t.currentName()
			return cmp.Or(t.currentRole().RequireOnSchema(e.Schema, catalog.Create), nameIsFree(d, *e))
		},
	}
}

func (t *translator) changeEnum(name []*pg.Node, change func(*catalog.Database, catalog.Enum) (catalog.Enum, error)) ast.Statement {
	var changed catalog.Enum
	return &ast.EditDatabase{
		Permitted: true,
		Check: func(_ *catalog.Catalog, d *catalog.Database) (err error) {
			i := d.FindEnum(builtin(name), t.host.Schemas())
			if i < 0 {
				return datum.UnknownType(builtin(name))
			}
			changed, err = change(d, d.Enums[i])
			return cmp.Or(t.currentRole().RequireOwner(catalog.OfType, d.Enums[i].Access, d.Enums[i].Name), err)
		},
		Edit: func(d *catalog.Database) {
			if i := slices.IndexFunc(d.Enums, func(e catalog.Enum) bool { return e.Number == changed.Number }); i >= 0 {
				d.Enums[i] = changed
			}
		},
	}
}

func alterLabel(e catalog.Enum, s *pg.AlterEnumStmt) (catalog.Enum, error) {
	known := s.OldVal + s.NewValNeighbor // at most one is given
	switch at, taken := slices.Index(e.Labels, known), slices.Contains(e.Labels, s.NewVal); {
	case len(s.NewVal) > 63:
		return e, failure.New("42602", `invalid enum label "%s"`, s.NewVal)
	case taken && s.SkipIfNewValExists:
		return e, nil
	case taken:
		return e, failure.New("42710", `enum label "%s" already exists`, s.NewVal)
	case known == "":
		return e.WithLabel(len(e.Labels), s.NewVal), nil
	case at < 0:
		return e, failure.New("22023", `"%s" is not an existing enum label`, known)
	case s.OldVal != "":
		e.Labels = slices.Replace(slices.Clone(e.Labels), at, at+1, s.NewVal)
		return e, nil
	case s.NewValIsAfter:
		return e.WithLabel(at+1, s.NewVal), nil
	default:
		return e.WithLabel(at, s.NewVal), nil
	}
}

func (t *translator) dropEnums(s *pg.DropStmt) ast.Statement {
	dropped := map[uint64]bool{}
	return &ast.EditDatabase{
		Permitted: true,
		Edit: func(d *catalog.Database) {
			d.Enums = slices.DeleteFunc(d.Enums, func(e catalog.Enum) bool { return dropped[e.Number] })
		},
		Check: func(c *catalog.Catalog, d *catalog.Database) error {
			for _, object := range s.Objects {
				name := strings.Join(words(object.GetTypeName().Names), ".")
				i := d.FindEnum(name, t.host.Schemas())
				if i < 0 && s.MissingOk {
					continue
				} else if i < 0 {
					return datum.UnknownType(name)
				}
				if err := t.currentRole().RequireOwner(catalog.OfType, d.Enums[i].Access, name); err != nil {
					return err
				}
				used := slices.ContainsFunc(c.Tables(d.Name), func(t *catalog.Table) bool { return slices.ContainsFunc(t.Columns, d.Enums[i].IsTypeOf) })
				if dropped[d.Enums[i].Number] = true; used && s.Behavior == cascade {
					return sqlerr.NotSupported.New("DROP TYPE … CASCADE of a type that a column has")
				} else if used {
					return failure.New("2BP01", "cannot drop type %s because other objects depend on it", name)
				}
			}
			return nil
		},
	}
}
