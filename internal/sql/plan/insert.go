package plan

import (
	"slices"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/exec"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
)

func (p *planner) insert(s *ast.Insert) error {
	needs := catalog.Insert
	if s.Replace {
		needs |= catalog.Delete
	} else if s.OnDuplicate != nil {
		needs |= catalog.Update
	}
	t, err := p.openTarget(&ast.Table{Name: s.Table}, isolation.Update, needs, s.Ignore)
	if err != nil {
		return err
	}
	in := &exec.Inserter{Ignore: s.Ignore, Replace: s.Replace, Rows: len(s.Rows), Changes: &p.plan.Changes}
	if in.RowBuilder, err = t.rowBuilder(); err != nil {
		return err
	}
	in.Lenient = len(s.Rows) != 1 || s.Ignore
	if in.Writer, err = p.writer(t.source.table, needs != catalog.Insert); err != nil {
		return err
	}
	columns, err := t.insertColumns(s, in)
	if err != nil {
		return err
	}
	var insertAll exec.Step
	if s.Query != nil {
		insertAll, err = t.insertSelected(s, in, columns)
	} else {
		insertAll, err = t.insertValues(s, in, columns)
	}
	p.plan.run = func() error {
		in.Start()
		return insertAll()
	}
	return err
}

// insertColumns returns the columns that the statement fills, and gives the rest their defaults.
func (t *target) insertColumns(s *ast.Insert, in *exec.Inserter) (given []*column, err error) {
	for _, name := range s.Columns {
		c, err := t.mustFind(name, "INSERT INTO")
		if err != nil {
			return nil, err
		}
		if slices.Contains(given, c) {
			return nil, sqlerr.ColumnTwice.New(c.Name)
		}
		given = append(given, c)
	}
	if len(given) == 0 && (s.Query != nil || len(s.Rows[0]) > 0) {
		return t.source.columns, nil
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

func (t *target) insertValues(s *ast.Insert, in *exec.Inserter, columns []*column) (_ exec.Step, err error) {
	t.intent, t.clause = isolation.Consult, "VALUES"
	width := len(columns)
	cells := make([]exec.Assignment, len(s.Rows)*width)
	var early []expr.Eval
	for i, row := range s.Rows {
		if len(row) != width {
			return nil, sqlerr.ValueCount.New(i + 1)
		}
		for j, e := range row {
			cell, opened, refs := &cells[i*width+j], len(t.opened), len(t.refs)
			if *cell, err = t.assign(columns[j], e); err != nil {
				return nil, err
			}
			if len(t.refs) == refs && slices.ContainsFunc(t.opened[opened:], t.isItself) {
				cell.Value = expr.Once(t.State, cell.Value)
				early = append(early, cell.Value)
			}
		}
	}
	return func() (err error) {
		for i := 0; err == nil && i < len(early); i++ {
			_, err = early[i]()
		}
		for i := 0; err == nil && i < in.Rows; i++ {
			err = in.Insert(cells[i*width : (i+1)*width])
		}
		return err
	}, t.upsert(s, in, nil)
}

// isItself reports whether a subquery reads the table under its own name. Such a one sees none of
// the statement's rows, whereas with an alias MariaDB shows it those written so far.
func (t *target) isItself(s *source) bool {
	return s.table == t.source.table && s.alias == t.source.alias
}

func (t *target) insertSelected(s *ast.Insert, in *exec.Inserter, columns []*column) (exec.Step, error) {
	t.intent = isolation.Feed
	selected, err := t.bindQuery(s.Query, nil)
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
	if t.readElsewhere() {
		r.source = exec.Sort(r.source, selected.row, exec.Sorting{})
	}
	cells := make([]exec.Assignment, len(columns))
	for i, output := range r.outputs() {
		cells[i] = exec.Assignment{Column: columns[i].position, Value: output.Eval}
	}
	return r.source(func() error { return in.Insert(cells) }), nil
}

// upsert binds ON DUPLICATE KEY UPDATE, which can also name the columns that a source query reads.
func (t *target) upsert(s *ast.Insert, in *exec.Inserter, selected *selection) (err error) {
	if s.OnDuplicate == nil {
		return nil
	}
	existing := t.newTarget(tableSource(t.source.table, t.source.alias))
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
	return existing.checkReads()
}
