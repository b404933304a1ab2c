package plan

import (
	"maps"
	"slices"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/exec"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
)

func (p *planner) insert(s *ast.Insert, changes *exec.Changes) (*relation, error) {
	t, in, err := p.inserter(s, changes)
	if err != nil {
		return nil, err
	}
	var insertAll exec.Step
	if s.Query != nil {
		insertAll, err = t.insertSelected(s, in)
	} else {
		insertAll, err = t.insertValues(s, in)
	}
	if err != nil {
		return nil, err
	}
	existing, err := t.onConflict(s.OnConflict, in)
	if err != nil {
		return nil, err
	}
	refs := len(t.refs)
	r, err := t.returning(s.Returning, t.source, existing, t.source)
	if err == nil && len(t.refs) > refs {
		err = t.Tables.CheckRead(t.source.named(), t.refs[refs].Name)
	}
	if err != nil {
		return nil, err
	}
	result := r.source
	r.source = func(next exec.Step) exec.Step {
		if p.LateLocks || r.columns != nil {
			in.Written = result(next)
		}
		return func() error {
			in.Start()
			return insertAll()
		}
	}
	return r, nil
}

func (p *planner) inserter(s *ast.Insert, changes *exec.Changes) (*target, *exec.Inserter, error) {
	needs := catalog.Insert
	if s.Replace {
		needs |= catalog.Delete
	} else if s.OnDuplicate != nil || s.OnConflict != nil && s.OnConflict.Set != nil {
		needs |= catalog.Update
	}
	t, err := p.openTarget(&ast.Table{Name: s.Table, Alias: s.Alias}, isolation.Update, needs, s.Ignore)
	if err != nil {
		return nil, nil, err
	}
	in := &exec.Inserter{Ignore: s.Ignore, Replace: s.Replace, Rows: len(s.Rows), Changes: changes}
	if in.RowBuilder, err = t.rowBuilder(); err != nil {
		return nil, nil, err
	}
	in.Lenient = !p.Standard && (len(s.Rows) != 1 || s.Ignore)
	if in.Resolver, err = t.resolver(s.Or); err != nil {
		return nil, nil, err
	}
	in.Writer, err = p.writer(t.source.table, needs != catalog.Insert || in.Resolver != nil && in.Resolver.Replaces(t.source.table))
	return t, in, err
}

// insertColumns returns the columns that a statement with rows of some width fills, and gives the
// rest their defaults.
func (t *target) insertColumns(names []*ast.Column, width int, in *exec.Inserter) (given []*column, err error) {
	for _, name := range names {
		c, err := t.column(name, "INSERT INTO")
		if err != nil {
			return nil, err
		}
		if slices.Contains(given, c) {
			return nil, sqlerr.ColumnTwice.New(c.Name)
		}
		given = append(given, c)
	}
	if len(given) == 0 && width > 0 {
		if t.source.computed != nil {
			return nil, sqlerr.NotSupported.New("INSERT without a column list into a view with computed columns")
		}
		if given = shown(t.source.columns); t.strict() {
			given = given[:min(width, len(given))]
		} else if t.Permissive {
			given = slices.DeleteFunc(given, (*column).generated)
		}
	}
	switch {
	case t.Standard && width > len(given):
		return nil, sqlerr.UnevenInsert.New("expressions", "target columns")
	case t.Standard && width < len(given):
		return nil, sqlerr.UnevenInsert.New("target columns", "expressions")
	}
	for _, c := range t.source.columns {
		if !slices.Contains(given, c) {
			a, err := t.assign(c, &ast.Default{})
			if err != nil {
				return nil, err
			}
			in.Defaults = append(in.Defaults, a)
		}
	}
	return given, nil
}

func (t *target) insertValues(s *ast.Insert, in *exec.Inserter) (exec.Step, error) {
	columns, err := t.insertColumns(s.Columns, len(s.Rows[0]), in)
	if err != nil {
		return nil, err
	}
	if own := t.scope; t.Standard { // the values cannot read one another
		t.scope = scope{}
		defer func() { t.scope = own }()
	}
	t.intent, t.clause = isolation.Consult, "VALUES"
	width := len(columns)
	cells := make([]exec.Assignment, len(s.Rows)*width)
	var early []expr.Eval
	for i, row := range s.Rows {
		if len(row) != width {
			return nil, sqlerr.ValueCount.New(i + 1)
		}
		for j, e := range row {
			if columns[j].Source.Always && !s.Overriding && !isDefault(e) {
				return nil, sqlerr.InsertGenerated.New(columns[j].Name)
			}
			cell, opened, refs := &cells[i*width+j], len(t.opened), len(t.refs)
			if *cell, err = t.assign(columns[j], e); err != nil {
				return nil, err
			}
			if !t.LateLocks && len(t.refs) == refs && slices.ContainsFunc(t.opened[opened:], t.isItself) {
				cell.Value = expr.Once(t.State, cell.Value)
				early = append(early, cell.Value)
			}
		}
	}
	insertMore, err := t.insertLiterals(s, columns, in)
	if err != nil {
		return nil, err
	}
	return func() (err error) {
		for i := 0; err == nil && i < len(early); i++ {
			_, err = early[i]()
		}
		for i := 0; err == nil && i < len(s.Rows); i++ {
			err = in.Insert(cells[i*width : (i+1)*width])
		}
		if err != nil {
			return err
		}
		return insertMore()
	}, t.upsert(s, in, nil)
}

// isItself reports whether a subquery reads the table under its own name. Such a one sees none of
// the statement's rows, whereas with an alias MariaDB shows it those written so far.
func (t *target) isItself(s *source) bool {
	return s.table == t.source.table && s.alias == t.source.alias
}

func (t *target) insertSelected(s *ast.Insert, in *exec.Inserter) (exec.Step, error) {
	t.intent = isolation.Feed
	selected, err := t.bindQuery(s.Query, nil)
	if err != nil {
		return nil, err
	}
	columns, err := t.insertColumns(s.Columns, len(selected.columns), in)
	if err != nil {
		return nil, err
	}
	if len(selected.columns) != len(columns) {
		return nil, sqlerr.ValueCount.New(1)
	}
	if err := t.upsert(s, in, selected); err != nil {
		return nil, err
	}
	r := selected.finish()
	if !t.LateLocks && t.readElsewhere() {
		r.source = exec.Sort(t.State, r.source, selected.row, exec.Sorting{})
	}
	cells := make([]exec.Assignment, len(columns))
	for i, output := range r.outputs() {
		if columns[i].Source.Always && !s.Overriding {
			return nil, sqlerr.InsertGenerated.New(columns[i].Name)
		}
		cells[i] = t.assigned(columns[i], output)
	}
	return r.source(func() error { return in.Insert(cells) }), nil
}

// upsert binds ON DUPLICATE KEY UPDATE, which can also name the columns that a source query reads.
func (t *target) upsert(s *ast.Insert, in *exec.Inserter, selected *selection) (err error) {
	if s.OnDuplicate == nil {
		return nil
	}
	existing := t.newTarget(t.tableSource(t.source.table, t.source.alias))
	if existing.proposed = t.source; selected != nil {
		existing.fallback = func(name *ast.Column) (term, bool) {
			c, _ := selected.find(name, "")
			if c == nil {
				return term{}, false
			}
			return selected.carry(selected.use(c)), true
		}
	}
	if in.Upsert, err = existing.updater(s.OnDuplicate, "UPDATE"); err != nil {
		return err
	}
	existing.readsExisting(in.Upsert, nil, t.source)
	return existing.checkReads()
}

// onConflict binds ON CONFLICT. For DO UPDATE it returns the source that holds the existing row.
func (t *target) onConflict(clause *ast.OnConflict, in *exec.Inserter) (_ *source, err error) {
	if clause == nil {
		return nil, nil
	}
	if clause.Constraint != "" || len(clause.Columns)+len(clause.Exprs) > 0 { // to name a key is to read it
		if err := t.Tables.CheckRead(t.source.named(), ""); err != nil {
			return nil, err
		}
	}
	c := &exec.Conflict{Strength: isolation.NoKeyUpdate}
	in.Conflict = c
	if c.Arbiters, err = t.arbiters(clause); err != nil || clause.Set == nil {
		return nil, err
	}
	table, excluded := t.source.table, t.twin(t.source, "excluded")
	existing := t.newTarget(t.tableSource(table, t.source.alias))
	existing.built = t.tableSource(table, t.source.alias)
	existing.scope = scope{[]*source{existing.source, excluded}, slices.Concat(existing.visible, excluded.columns)}
	if t.Permissive { // a bare name is the existing row's
		existing.visible = existing.source.columns
	}
	if c.Update, err = existing.updater(clause.Set, "UPDATE"); err != nil {
		return nil, err
	}
	if c.Update.Resolver, err = existing.resolver(catalog.Abort); err != nil {
		return nil, err
	}
	if len(c.Update.KeyColumns()) > 0 { // the lock comes before the new values are known
		c.Strength = isolation.ForUpdate
	}
	where, err := existing.conjuncts(clause.Where, "WHERE")
	c.Where = allOf(where)
	existing.readsExisting(c.Update, where, t.source)
	return existing.source, err
}

// arbiters returns the unique keys that an ON CONFLICT is about.
func (t *target) arbiters(clause *ast.OnConflict) (arbiters []*catalog.Index, err error) {
	table, anyKey := t.source.table, clause.Constraint == "" && len(clause.Columns)+len(clause.Exprs) == 0
	if anyKey && clause.Set != nil && !t.Permissive {
		return nil, sqlerr.ArbiterNeeded
	}
	wanted := map[int]bool{}
	for _, name := range clause.Columns {
		c, err := t.mustFind(&ast.Column{Name: name}, "ON CONFLICT")
		if err != nil {
			return nil, err
		}
		wanted[c.position] = true
	}
	for _, ix := range table.Indexes {
		columns := map[int]bool{}
		for _, part := range ix.Parts {
			if !table.Columns[part.Column].Indexed() {
				columns[part.Column] = true
			}
		}
		if ix.Unique && (anyKey || ix.Constraint && ix.Name != "" && ix.Name == clause.Constraint ||
			clause.Constraint == "" && maps.Equal(columns, wanted) && t.infers(clause, ix)) {
			arbiters = append(arbiters, ix)
		}
	}
	switch {
	case len(arbiters) > 0 || anyKey:
		return arbiters, nil
	case clause.Constraint != "":
		return nil, sqlerr.UnknownArbiter.New(clause.Constraint, table.Name.Table)
	}
	return nil, sqlerr.NoArbiter
}
