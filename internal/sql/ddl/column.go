package ddl

import (
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/plan"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

const (
	maxColumns  = 1017
	maxRowBytes = 65535
)

func (e *editor) column(name string) (*catalog.Column, error) {
	if i := e.t.Column(name); i >= 0 {
		return e.t.Columns[i], nil
	}
	return nil, sqlerr.UnknownColumn.New(name, e.t.Name.Table)
}

func (e *editor) putColumn(p *ast.PutColumn) error {
	defined := p.Column
	if defined.Type.Kind == value.KindString && !p.Collated {
		if defined.Type.Collation = e.t.Collation; p.Column.Type.Collation.IsByCode() { // declared BINARY
			defined.Type.Collation = e.t.Collation.ByCode()
		}
	}
	column, at := e.targets[p], e.t.Column(defined.Name)
	switch {
	case column != nil:
		without(&e.t.Checks, func(c catalog.Check) bool { return e.t.SameName(c.Column, column.Name) })
	case p.Replaces != "":
		// A column that this statement adds can be redefined, but not renamed.
		if p.Optional || at < 0 || e.origin[e.t.Columns[at]] != nil {
			return e.excuse(p.Optional, sqlerr.UnknownColumn.New(p.Replaces, e.t.Name.Table))
		}
		column = e.t.Columns[at]
		e.t.Columns = append(slices.Delete(e.t.Columns, at, at+1), column)
	case at >= 0 || p.Optional && e.old != nil && e.old.Column(defined.Name) >= 0:
		return e.excuse(p.Optional, sqlerr.DuplicateColumn.New(defined.Name))
	case len(e.t.Columns) == maxColumns:
		return sqlerr.TooManyColumns
	default:
		if err := e.checkName("column", defined.Name); err != nil {
			return err
		}
		column = &catalog.Column{Name: defined.Name, Field: e.t.Fields}
		e.inheritKeys(column)
		e.t.Columns = append(e.t.Columns, column)
		e.t.Fields++
	}
	defined.Field, defined.Fill = column.Field, column.Fill
	if *column = defined; !p.First && p.After == "" {
		return nil
	}
	without(&e.t.Columns, func(c *catalog.Column) bool { return c == column })
	after := e.t.Column(p.After)
	if after < 0 && !p.First {
		return sqlerr.UnknownColumn.New(p.After, e.t.Name.Table)
	}
	e.t.Columns = slices.Insert(e.t.Columns, after+1, column)
	return nil
}

// inheritKeys puts a new column in the keys of a dropped one of the same name.
func (e *editor) inheritKeys(column *catalog.Column) {
	for _, k := range e.keys {
		for i, c := range k.columns {
			if e.t.SameName(c.Name, column.Name) && !slices.Contains(e.t.Columns, c) {
				k.columns[i], k.Data = column, nil
			}
		}
	}
}

// renaming returns the old and the new name of the column that a change redefines or renames.
func renaming(change ast.Change) (from, to string) {
	if p, ok := change.(*ast.PutColumn); ok {
		return p.Replaces, p.Column.Name
	}
	if r, ok := change.(*ast.Rename); ok && r.Object == ast.ObjectColumn {
		return r.From, r.To
	}
	return "", ""
}

// renameColumns finds the column that each change means by its old name, and renames all at once.
func (e *editor) renameColumns(changes []ast.Change) error {
	e.targets = map[ast.Change]*catalog.Column{}
	var columns []*catalog.Column
	var names []string
	for _, change := range changes {
		from, to := renaming(change)
		if at := e.t.Column(from); at >= 0 && !slices.Contains(columns, e.t.Columns[at]) {
			e.targets[change], columns, names = e.t.Columns[at], append(columns, e.t.Columns[at]), append(names, to)
		}
	}
	// Names may be swapped, so each goes by way of one that no column can have.
	for i, column := range columns {
		if column.Name == names[i] {
			continue
		}
		if err := e.renameColumn(column, strconv.Itoa(i)+" "); err != nil {
			return err
		}
	}
	for i, column := range columns {
		if column.Name == names[i] {
			continue
		}
		if err := e.checkName("column", names[i]); err != nil {
			return err
		}
		if err := e.renameColumn(column, names[i]); err != nil {
			return err
		}
	}
	return nil
}

// renameColumn also renames the column wherever a definition mentions it.
func (e *editor) renameColumn(column *catalog.Column, to string) error {
	if e.t.Column(to) >= 0 {
		return choose(e.standard, sqlerr.ColumnExists.New(to, e.t.Name.Table), sqlerr.DuplicateColumn.New(to))
	}
	from := column.Name
	column.Name = to
	renameIn := func(names []string) {
		if i := slices.IndexFunc(names, func(name string) bool { return e.t.SameName(name, from) }); i >= 0 {
			names[i] = to
		}
	}
	for _, c := range e.t.Columns {
		c.Default, c.Generated = e.Language.RenameColumn(c.Default, from, to), e.Language.RenameColumn(c.Generated, from, to)
	}
	for _, k := range e.keys {
		k.Where = e.Language.RenameColumn(k.Where, from, to)
	}
	for i := range e.t.Checks {
		check := &e.t.Checks[i]
		unnamed := check.Name == check.Expr
		if check.Expr = e.Language.RenameColumn(check.Expr, from, to); e.t.SameName(check.Column, from) {
			check.Column, check.Name = to, e.t.Name.Table+"."+to
		} else if unnamed {
			check.Name = check.Expr
		}
	}
	for _, fk := range e.t.ForeignKeys {
		renameIn(fk.Columns)
	}
	err := e.editReaders(e.t, func(s *catalog.Source) {
		for i, c := range s.Columns {
			if e.t.SameName(c.Name, from) {
				s.Columns[i].Name = to
			}
		}
	})
	if err != nil {
		return err
	}
	return e.editKeysTo(e.t, func(fk *catalog.ForeignKey) { renameIn(fk.ParentColumns) })
}

// dropColumn leaves the column's field in the stored rows, where nothing reads it.
func (e *editor) dropColumn(position int) error {
	column := e.t.Columns[position]
	without(&e.t.Checks, func(c catalog.Check) bool {
		_, read, _ := e.definition().Compile(c.Expr, "CHECK")
		return e.t.SameName(c.Column, column.Name) || slices.Equal(slices.Compact(read), []string{column.Name})
	})
	e.t.Columns = slices.Delete(e.t.Columns, position, position+1)
	return nil
}

// settleColumns decides whether the old rows can stay as they are.
func (e *editor) settleColumns() error {
	switch {
	case len(e.t.Columns) > 0:
	case e.old == nil:
		return sqlerr.NoColumns
	default:
		return sqlerr.DropAllColumns
	}
	for _, k := range e.keys {
		for _, c := range k.columns {
			c.NotNull = c.NotNull || k.Primary
		}
	}
	for _, c := range e.t.Columns {
		old := e.origin[c]
		if old == nil {
			old = &catalog.Column{Type: c.Type, NotNull: true}
		}
		e.rewrite = e.rewrite || !holds(c.Type, old.Type) ||
			c.NotNull && !old.NotNull || c.AutoIncrement && !old.AutoIncrement
	}
	e.rewrite = e.rewrite || e.t.Fields > 2*maxColumns
	return nil
}

// holds reports whether every value of the old type is, as stored, a value of the new one.
func holds(t, old value.Type) bool {
	if t.Kind == value.KindString && !t.Fixed && t.Length > old.Length {
		old.Length = t.Length
	}
	if old.Members != "" && strings.HasPrefix(string(t.Members), string(old.Members)) {
		old.Members = t.Members
	}
	return t.Unstyled() == old.Unstyled()
}

// checkDefinitions tries each check and default, and gives each added column the value that the
// old rows show for it.
func (e *editor) checkDefinitions() error {
	definition := e.definition()
	for _, check := range e.t.Checks {
		compiled, read, err := definition.Compile(check.Expr, "CHECK")
		switch auto := e.t.AutoColumn(); {
		case err != nil:
			return err
		case compiled.Volatile:
			return sqlerr.NotInDefinition.New(check.Expr, "CHECK")
		case auto >= 0 && slices.Contains(read, e.t.Columns[auto].Name):
			return sqlerr.CheckOnAutoColumn.New(e.t.Columns[auto].Name)
		}
	}
	for _, c := range e.t.Columns {
		fill, constant, err := e.initialValue(definition, c)
		if err != nil {
			return err
		}
		if e.origin[c] == nil && !e.rewrite {
			c.Fill, e.rewrite = value.AppendField(nil, fill), !constant
		}
	}
	return nil
}

func (e *editor) initialValue(definition plan.Definition, c *catalog.Column) (v value.Value, constant bool, err error) {
	if c.Default == "" {
		if c.NotNull {
			v = c.Type.Zero()
		}
		return v, true, nil
	}
	compiled, read, err := definition.Compile(c.Default, "DEFAULT")
	if err != nil || compiled.Volatile || len(read) > 0 {
		return v, false, err
	}
	if v, err = compiled.Eval(); err == nil && !v.IsNull() {
		v, err = e.Language.Storer(e.t, c)(v)
	}
	if err != nil || v.IsNull() && c.NotNull || c.AutoIncrement {
		return v, true, sqlerr.BadDefault.New(c.Name)
	}
	if compiled.Literal != nil && v.Kind().IsNumber() && v.Kind() != value.KindFloat {
		c.Default = v.String() // as the column holds it
	}
	return v, true, nil
}

// checkRowWidth applies MariaDB's limit, so that a table made here can also be made there.
func (e *editor) checkRowWidth() error {
	width, nullable := 0, 0
	for _, c := range e.t.Columns {
		if width += columnBytes(c); !c.NotNull {
			nullable++
		}
	}
	if width+(nullable+7)/8 > maxRowBytes {
		return sqlerr.RowTooWide.New(maxRowBytes)
	}
	return nil
}

// columnBytes returns the room that a column takes in MariaDB's row.
func columnBytes(c *catalog.Column) int {
	const pointerBytes = 8
	digitBytes := func(digits int) int { return digits/9*4 + (digits%9+1)/2 }
	lengthBytes := func(length int) int { return (bits.Len(uint(length)|1) + 7) / 8 }
	switch t := c.Type; {
	case t.Large:
		return pointerBytes + lengthBytes(t.Length)
	case t.Fixed:
		return t.Length * c.Type.Collation.CharBytes()
	case t.Kind == value.KindString:
		return t.Length*c.Type.Collation.CharBytes() + lengthBytes(t.Length*c.Type.Collation.CharBytes())
	case t.Kind == value.KindDecimal:
		return digitBytes(t.Length-t.Scale) + digitBytes(t.Scale)
	case t.Zoned:
		return 4 + digitBytes(t.Scale)
	case t.Kind == value.KindDateTime:
		return 5 + digitBytes(t.Scale)
	case t.Kind.IsTemporal():
		return 3 + digitBytes(t.Scale)
	}
	return c.Type.Size
}
