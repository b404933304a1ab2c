package plan

import (
	"slices"
	"strings"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/exec"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// A sourceSet has one bit for each source of a block.
type sourceSet uint64

// A source is one table, view or derived table of a query block.
type source struct {
	alias   string
	bit     sourceSet
	columns []*column
	slots   []value.Value
	exact   bool // the case of its columns' names counts
	// firstWins is set if, of its columns with one name, the first hides the others.
	firstWins bool

	table   *catalog.Table // or rows
	hints   []ast.IndexHint
	size    float64 // in rows, once the planner has asked
	request isolation.Scan
	index   *catalog.Index // that is read, once it is planned
	row     isolation.Row  // the current one, as stored
	rows    exec.Source
	listed  *expr.View // that makes the rows, if any does
	fixed   bool       // the rows are the same throughout an execution
	inner   *selection // or a derived table that is yet to be planned
	// plan, unless nil, makes rows, once it is known which columns are used.
	plan func(available sourceSet) exec.Source
	// needs are the sources that it reads. One that leads is dear to read more than once.
	needs           sourceSet
	leads, optional bool

	// layers are the views through which it is written, from the innermost, and computed names
	// their columns that the table lacks.
	layers   []layer
	computed []string
}

// A column is one column of a source.
type column struct {
	expr.Column
	source   *source
	position int
	used     bool
	uses     int // by name; a write uses the others only to copy them
	// A view hides a masked one, and puts those with a negative rank first.
	masked bool
	rank   int
}

func (c *column) isNamed(name string) bool {
	return !c.masked && sameName(c.Name, name, c.source.exact)
}

func sameName(a, b string, exact bool) bool { return a == b || !exact && catalog.SameName(a, b) }

func (c *column) slot() *value.Value { return &c.source.slots[c.position] }

// shown returns the columns that * stands for.
func shown(columns []*column) []*column {
	columns = slices.DeleteFunc(slices.Clone(columns), (*column).hidden)
	slices.SortStableFunc(columns, func(a, b *column) int { return a.rank - b.rank })
	return columns
}

func (c *column) hidden() bool {
	return c.masked || c.Source != nil && c.Source.Hidden && (c.source.table != nil || c.Table == nil)
}

// zoned reports whether the column's slot holds UTC, to be shown in the session's zone.
func (c *column) zoned() bool { return c.Type.Zoned && c.source.table != nil }

func (p *planner) newSource(alias string, columns []expr.Column, slots []value.Value) *source {
	s := &source{alias: alias, slots: slots, exact: p.strict(), firstWins: p.Permissive}
	for i, c := range columns {
		c.Alias = alias
		s.columns = append(s.columns, &column{Column: c, source: s, position: i})
	}
	return s
}

func (p *planner) tableSource(t *catalog.Table, alias string) *source {
	columns := make([]expr.Column, len(t.Columns))
	for i, c := range t.Columns {
		columns[i] = expr.Column{Name: c.Name, Type: c.Type, NotNull: c.NotNull, Table: t, Source: c}
	}
	s := p.newSource(alias, columns, make([]value.Value, len(columns)))
	if s.table = t; p.written != nil && p.written.table == t {
		s.wear(attire{alias, p.written.attire().columns})
	}
	return s
}

func (p *planner) viewSource(v *expr.View, alias string) *source {
	p.plan.Transient = true
	s := p.newSource(alias, v.Columns, make([]value.Value, len(v.Columns)))
	s.rows, s.fixed, s.listed = exec.Replay(p.State, expr.Once(p.State, v.Rows), s.slots), true, v
	return s
}

// twin returns a source that shows a table's row under another name.
func (p *planner) twin(s *source, alias string) *source {
	other := p.tableSource(s.table, alias)
	other.slots = s.slots
	return other
}

func (s *source) isNamed(qualifier *ast.Column) bool {
	return s.alias == qualifier.Table && (qualifier.Database == "" || s.table == nil || s.table.Name.Database == qualifier.Database ||
		s.exact && s.table.Name.SchemaName() == qualifier.Database)
}

// A scope is what a name can mean at some point in a block.
type scope struct {
	sources []*source
	// visible lists the columns that * stands for and that need no qualifier. USING merges some.
	visible []*column
}

// A block is one SELECT, or the like part of another statement, while it is being bound.
type block struct {
	*planner
	scope
	number int
	outer  *block
	added  int // sources so far

	// preceding is what a lateral entry of FROM can read.
	preceding scope
	// selected is the block's text, from its select list on.
	selected   *ast.Select
	sets       *groupingSets
	windowings []*windowing
	inWindow   bool
	expansions []*expansion

	clause string // for error messages
	// fallback, unless nil, resolves names that no source has, such as the select list's aliases.
	fallback func(*ast.Column) (term, bool)
	// shadowed, unless nil, reports whether the fallback comes before a column of the same name.
	shadowed func(*column) bool
	// proposed is the row being inserted, in ON DUPLICATE KEY UPDATE.
	proposed *source
	// grouping is nil where aggregates are not allowed.
	grouping *exec.Grouping
	// extremes has, for each MIN or MAX of a column, the order whose first row answers it.
	extremes []*order
	// stopsEarly is set if a LIMIT takes rows as they come.
	stopsEarly bool
	// leading, unless nil, is the LIMIT on the sorted rows of the block's one table, a large one.
	leading exec.Window
	// loose lists the columns read outside aggregates and outside the expressions of groupedBy.
	loose     []*column
	groupedBy []ast.Expr
	// rowLocks are the FOR clauses that apply to the block, and marks the tables that they name.
	rowLocks []ast.RowLocking
	marks    []exec.Mark

	// refs lists each use of one of the block's columns so far; a term's are a stretch of it.
	refs       []*column
	equated    []*column // those that a subquery's conditions equate with a column of its own
	outerRefs  int
	aggregates int
	volatile   int
	rowValues  int // terms that vary, whatever the reason
	// fields is the row of the latest subquery that is assigned to several columns.
	fields []term
}

func (p *planner) newBlock(outer *block) *block {
	p.blocks++
	return &block{planner: p, number: p.blocks, outer: outer, clause: "SELECT"}
}

func qualifiedName(c *ast.Column) string {
	return strings.Join(slices.DeleteFunc([]string{c.Database, c.Table, c.Name}, func(s string) bool { return s == "" }), ".")
}

// find returns the scope's column of that name, or nil.
func (s scope) find(name *ast.Column, clause string) (found *column, err error) {
	candidates := s.visible
	if name.Table != "" {
		candidates = nil
		for _, src := range s.sources {
			if src.isNamed(name) {
				candidates = append(candidates, src.columns...)
			}
		}
	}
	for _, c := range candidates {
		if c.isNamed(name.Name) && (found == nil || found.source != c.source || !c.source.firstWins) {
			if found != nil {
				return nil, sqlerr.AmbiguousColumn.New(qualifiedName(name), clause)
			}
			found = c
		}
	}
	if found == nil && catalog.IsRowIDName(name.Name) {
		ids := slices.DeleteFunc(slices.Clone(candidates), func(c *column) bool { return c.source.table == nil || !c.Source.RowID })
		if len(ids) == 1 {
			found = ids[0]
		}
	}
	return found, nil
}

// mustFind is find for a name that has to be a column of the scope.
func (s scope) mustFind(name *ast.Column, clause string) (*column, error) {
	c, err := s.find(name, clause)
	if c == nil && err == nil {
		err = sqlerr.UnknownColumn.New(qualifiedName(name), clause)
	}
	return c, err
}

// resolve binds a name in the innermost block that knows it.
func (b *block) resolve(name *ast.Column) (term, error) {
	for owner := b; owner != nil; owner = owner.outer {
		c, err := owner.find(name, b.clause)
		t, found := term{}, false
		if owner.fallback != nil && (c == nil || owner.shadowed != nil && owner.shadowed(c)) {
			t, found = owner.fallback(name)
		}
		if !found && c != nil {
			t, found = owner.use(c), true
		}
		if !found && err != nil {
			return term{}, err
		}
		if found {
			for inner := b; inner != owner; inner = inner.outer {
				inner.outerRefs++
				t.column, t.limit, t.settled, t.equalities = nil, nil, nil, nil
			}
			return t, nil
		}
	}
	if row := b.wholeRow(name); row != nil {
		return b.bind(row)
	}
	return term{}, b.unknown(name)
}

// unknown returns the error for a name that no block knows.
func (b *block) unknown(name *ast.Column) error {
	if !b.Standard || name.Table == "" {
		return sqlerr.UnknownColumn.New(qualifiedName(name), b.clause)
	}
	for owner := b; owner != nil; owner = owner.outer {
		if slices.ContainsFunc(owner.sources, func(s *source) bool { return s.isNamed(name) }) {
			return sqlerr.UnknownQualifiedColumn.New(name.Table, name.Name)
		}
	}
	if slices.ContainsFunc(b.opened, func(s *source) bool { return s.table.Name.Table == name.Table }) {
		return sqlerr.HiddenTable.New(name.Table)
	}
	return sqlerr.UnknownQualifier.New(name.Table)
}

// use returns the term that reads one of the block's columns.
func (b *block) use(c *column) term {
	if b.number > 0 { // the block of a table's own CHECK or default has none
		c.uses++
	}
	if c.used, b.refs = true, append(b.refs, c); b.grouping != nil && b.Standard {
		b.loose = append(b.loose, c)
	}
	t := term{Expr: b.read(c), column: c, refs: b.refs[len(b.refs)-1:], varies: true}
	if b.sets != nil && b.grouping != nil {
		return b.sets.masked(t, b.sets.keys(c, nil))
	}
	return t
}

func (p *planner) read(c *column) expr.Expr {
	e := expr.Slot(c.slot(), c.Type)
	if c.zoned() {
		e = rezone(p.State, e, false)
	}
	e.Rank, e.NotNull = expr.RankColumn, c.NotNull
	return e
}
