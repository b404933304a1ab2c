package ddl

import (
	"cmp"
	"slices"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/lock"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
)

// lockSchema keeps a schema from going away, or with an exclusive mode from being used.
func (c *change) lockSchema(schema string, mode lock.Mode) (exists bool, err error) {
	err = c.Session.LockDatabase(c.Session.Database()+"."+schema, mode)
	return c.catalog().Database(c.Session.Database()).HasSchema(schema), err
}

func (c *change) createSchema(s *ast.CreateSchema) error {
	if c.catalog().Database(c.Session.Database()).HasSchema(s.Name) && s.IfNotExists {
		return c.excuse(true, sqlerr.SchemaExists.New(s.Name, ", skipping"))
	}
	owner, err := c.heir(s.Owner)
	if err != nil {
		return err
	}
	schema := catalog.Schema{Name: s.Name, Access: catalog.Access{Owner: owner}}
	return c.editDatabase(&ast.EditDatabase{
		Number: &schema.Number,
		Check: func(_ *catalog.Catalog, d *catalog.Database) error {
			if d.HasSchema(s.Name) {
				return sqlerr.SchemaExists.New(s.Name, "")
			}
			return nil
		},
		Edit: func(d *catalog.Database) { d.Schemas = append(d.AllSchemas(), schema) },
	})
}

func (c *change) dropSchemas(s *ast.DropSchemas) error {
	database := catalog.Name{Database: c.Session.Database()}
	if err := c.Session.LockDatabase(database.Database, isolation.UseToWrite); err != nil {
		return err
	}
	for _, schema := range s.Names {
		switch exists, err := c.lockSchema(schema, isolation.Exclusive); {
		case err != nil:
			return err
		case !exists && !s.IfExists:
			return sqlerr.UnknownSchema.New(schema)
		case !exists:
			c.State.Note(sqlerr.SkippedMissing.New("schema", schema))
		case !c.Session.Role().Owns(c.catalog().Database(database.Database).Schema(schema).Access):
			return sqlerr.NotOwner.New(catalog.OfSchema.Noun, schema)
		}
		if err := c.emptySchema(database.In(schema), s.Cascade); err != nil {
			return err
		}
	}
	return c.editDatabase(&ast.EditDatabase{Permitted: true, Edit: func(d *catalog.Database) {
		d.Schemas = slices.DeleteFunc(d.AllSchemas(), func(x catalog.Schema) bool { return slices.Contains(s.Names, x.Name) })
		without(&d.Extensions, func(x catalog.Extension) bool { return slices.Contains(s.Names, x.Schema) })
		without(&d.Enums, func(x catalog.Enum) bool { return slices.Contains(s.Names, x.Schema) })
	}})
}

func (c *change) emptySchema(schema catalog.Name, cascade bool) error {
	for _, t := range c.catalog().TablesIn(schema) {
		if object := "schema " + schema.SchemaName(); !cascade {
			return sqlerr.HasDependents.New(object, describe(t), object)
		}
		if err := c.lockRelated(t.Name); err != nil {
			return err
		}
	}
	tables := c.catalog().TablesIn(schema)
	for _, t := range tables {
		if c.table(t.Name, false) != nil {
			c.State.Note(sqlerr.DropCascaded.New(describe(t)))
			c.discard(t)
		}
	}
	for _, t := range tables {
		if err := cmp.Or(c.checkIdle(t, "DROP SCHEMA"), c.dropDependents(t, true)); err != nil {
			return err
		}
	}
	return nil
}

// placed returns a new relation's name in the schema that it is to be made in.
func (c *change) placed(name catalog.Name, temporary bool) (catalog.Name, error) {
	if c.standard && !c.rowIDs && name.Database == "" && name.Schema == "" {
		if name.Schema = c.Session.Schema(); temporary {
			name.Schema = catalog.DefaultSchema
		} else if name.Schema == "" {
			return name, sqlerr.NoSchemaSelected
		}
	}
	return c.Session.Qualify(name)
}

func (c *change) skip(s *ast.Skipped) error {
	if !c.Session.SkipsRoutines() {
		return sqlerr.NotSupported.New(s.What)
	}
	c.State.Record(expr.Caution, sqlerr.RoutineSkipped.New(s.What))
	return nil
}
