package ddl

import (
	"math"
	"slices"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/plan"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// An editor turns one definition of a table into the next. CREATE TABLE starts from none.
type editor struct {
	*change
	old *catalog.Table // nil for a new table
	t   *catalog.Table

	// Positions shift while columns come and go, so keys refer to the columns themselves until
	// the end. An index whose Data is nil has yet to be built.
	keys   []*key
	origin map[*catalog.Column]*catalog.Column // in old
	using  map[*catalog.Column]string          // expressions over the old row
	// rewrite is set if the rows must be converted and checked, not only indexed.
	rewrite  bool
	newKeys  []string // foreign keys added
	counter  *uint64  // AUTO_INCREMENT = n
	renameTo *catalog.Name
	// generated holds the names made up for constraints, so that the next need not search for them.
	generated map[string]bool
	// targets holds the old column that each change redefines or renames.
	targets map[ast.Change]*catalog.Column
	// orphaned is the error for dropping a column that a foreign key needs. Errors in keys come first.
	orphaned error

	ignore    bool
	algorithm ast.Algorithm
	newChecks bool
	indexOnly bool // the keys that it adds are not constraints
}

func (c *change) newEditor(old, t *catalog.Table) *editor {
	e := &editor{change: c, old: old, t: t, keys: keysIn(t), rewrite: old == nil}
	e.origin, e.using = map[*catalog.Column]*catalog.Column{}, map[*catalog.Column]string{}
	for i := 0; old != nil && i < len(t.Columns); i++ {
		e.origin[t.Columns[i]] = old.Columns[i]
	}
	return e
}

func (e *editor) definition() plan.Definition {
	return plan.NewDefinition(e.Environment.Environment, e.t)
}

// The changes are made in phases, since those of one statement may refer to one another in any order.
const (
	removing = iota
	defining
	constraining
	referring
)

func phase(c ast.Change) int {
	switch c.(type) {
	case *ast.SetOptions, *ast.Remove:
		return removing
	case *ast.PutColumn, *ast.Rename:
		return defining
	case *ast.AddForeignKey:
		return referring
	}
	return constraining
}

func (e *editor) edit(changes []ast.Change) error {
	for now := removing; now <= referring; now++ {
		if now == defining {
			e.orphaned = e.checkDroppedColumns(changes)
			if err := e.renameColumns(changes); err != nil {
				return err
			}
		}
		for _, c := range changes {
			if phase(c) != now {
				continue
			}
			if a, ok := c.(*ast.AddIndex); ok {
				var err error
				if c, err = e.withExpressions(a); err != nil {
					return err
				}
			}
			if err := choose(e.rowIDs, e.applyWithRowIDs, choose(e.standard, e.applyStandard, e.apply))(c); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *editor) run(changes []ast.Change) error {
	e.State.Strict = true
	if err := e.edit(changes); err != nil {
		return err
	}
	if err := e.settleGenerated(); err != nil {
		return err
	}
	steps := []func() error{
		e.settleColumns, e.settleKeys, e.checkRowWidth, e.checkDefinitions, e.checkAlgorithm, e.checkForeignKeys, e.build, e.validateForeignKeys,
	}
	if e.rowIDs {
		steps = []func() error{e.settleLayout, e.settleDefaults, e.fillHidden, e.build, e.verifyRows}
	} else if e.standard {
		steps = []func() error{e.settleLayout, e.settleDefaults, e.checkReferences, e.fillHidden, e.build, e.verifyRows, e.validateForeignKeys}
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	e.put(e.t)
	if err := e.settleSequences(); err != nil || e.renameTo == nil {
		return err
	}
	if to, err := e.Session.Qualify(*e.renameTo); err != nil || to == e.t.Name && !e.standard {
		return err
	}
	return e.rename(e.t, *e.renameTo)
}

func (e *editor) apply(change ast.Change) error {
	switch c := change.(type) {
	case *ast.SetOptions:
		e.setOptions(c)
	case *ast.Remove:
		return e.remove(c)
	case *ast.PutColumn:
		return e.putColumn(c)
	case *ast.Rename:
		if c.Object == ast.ObjectIndex {
			return e.renameIndex(c)
		}
		if e.targets[c] == nil {
			return sqlerr.UnknownColumn.New(c.From, e.t.Name.Table)
		}
	case *ast.SetDefault:
		column, err := e.column(c.Column)
		if err != nil {
			return err
		}
		column.Default = c.Default
	case *ast.AddIndex:
		return e.addIndex(c, false)
	case *ast.AddCheck:
		return e.addCheck(c.Check)
	case *ast.AddForeignKey:
		return e.addForeignKey(c)
	}
	return nil
}

func (e *editor) setOptions(o *ast.SetOptions) {
	if o.Collation != nil {
		e.t.Collation = *o.Collation
	}
	for _, c := range e.t.Columns {
		if t := &c.Type; o.Convert && t.Kind == value.KindString && !t.IsBinary() && t.Collation != value.ByUUID {
			if t.Large && e.t.Collation.CharBytes() > t.Collation.CharBytes() { // the next size holds as many characters
				t.Length = min(t.Length<<8|0xFF, math.MaxInt32)
			}
			t.Collation = e.t.Collation
		}
	}
	if o.Spelling != nil {
		e.t.Spelling = *o.Spelling
	}
	if o.Comment != nil {
		e.t.Comment = *o.Comment
	}
	if o.AutoIncrement != nil {
		e.counter = o.AutoIncrement
	}
	if o.Name != nil {
		e.renameTo = o.Name
	}
	e.rewrite = e.rewrite || o.Rebuild
}

// without deletes the elements that match, and reports whether there were any.
func without[T any](list *[]T, match func(T) bool) bool {
	before := len(*list)
	*list = slices.DeleteFunc(*list, match)
	return len(*list) < before
}

func (e *editor) remove(r *ast.Remove) error {
	named := func(name string) bool { return e.t.SameName(name, r.Name) }
	constraint, found := r.Object == ast.ObjectConstraint, false
	if r.Object == ast.ObjectColumn && e.t.Column(r.Name) >= 0 {
		return e.dropColumn(e.t.Column(r.Name))
	}
	if constraint {
		found = without(&e.t.Checks, func(c catalog.Check) bool { return named(c.Name) })
	}
	if !found && (constraint || r.Object == ast.ObjectForeignKey) {
		found = without(&e.t.ForeignKeys, func(fk catalog.ForeignKey) bool { return named(fk.Name) })
	}
	if !found && (constraint || r.Object == ast.ObjectIndex) {
		found = without(&e.keys, func(k *key) bool { return named(k.Name) && (k.Unique || !constraint) })
	}
	if found {
		return nil
	}
	return e.excuse(r.IfExists, sqlerr.DropNoObject.New(string(r.Object), r.Name))
}

func (e *editor) remember(generated string) string {
	if e.generated == nil {
		e.generated = map[string]bool{}
	}
	e.generated[generated] = true
	return generated
}

func (e *editor) addCheck(check catalog.Check) error {
	taken := func(name string) bool {
		return slices.ContainsFunc(e.t.Checks, func(c catalog.Check) bool { return e.t.SameName(c.Name, name) })
	}
	switch {
	case check.Column != "":
		check.Name = e.t.Name.Table + "." + check.Column
	case check.Name == "":
		check.Name = e.remember(freeName("CONSTRAINT_", 1, func(name string) bool { return e.generated[name] || taken(name) }))
	case taken(check.Name):
		return sqlerr.DuplicateName.New("CHECK", check.Name)
	}
	e.t.Checks, e.newChecks, e.rewrite = append(e.t.Checks, check), true, true
	return nil
}
