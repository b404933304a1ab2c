package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/exec"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// maxSources returns the most tables that one block can join: as many as a sourceSet has bits, or as MariaDB allows.
func (p *planner) maxSources() int {
	if p.Standard {
		return 64
	}
	return 61
}

// A join is part of a FROM clause: units that may be read in any order their needs allow, and
// conditions on their rows.
type join struct {
	scope
	units      []*unit
	conditions []term
	// matched is true while the optional side of an outer join has a row.
	matched [1]value.Value
}

// A unit is a source, or the optional side of an outer join.
type unit struct {
	source   *source
	optional *join
	sources  sourceSet
	needs    sourceSet // must be read first
}

func (j *join) sourceSet() (set sourceSet) {
	for _, s := range j.sources {
		set |= s.bit
	}
	return set
}

// needs returns the sources outside the join that it reads.
func (j *join) needs() (set sourceSet) {
	for _, u := range j.units {
		set |= u.needs
	}
	return set &^ j.sourceSet()
}

func (b *block) addSource(s *source) (*join, error) {
	if b.added == b.maxSources() {
		return nil, sqlerr.TooManyTables.New(b.maxSources())
	}
	s.bit = 1 << b.added
	b.added++
	return &join{scope: scope{[]*source{s}, s.columns}, units: []*unit{{source: s, sources: s.bit, needs: s.needs}}}, nil
}

func (b *block) bindFrom(from ast.TableExpr, locking ast.Locking) (*join, error) {
	switch from := from.(type) {
	case nil:
		return &join{}, nil
	case *ast.Table:
		if common := b.commonTable(from.Name); common != nil {
			return b.bindCommon(common, cmp.Or(from.Alias, from.Name.Table), from.Columns)
		}
		rowLock := b.rowLock(cmp.Or(from.Alias, from.Name.Table))
		request := isolation.Scan{Intent: b.intent, SkipLocked: locking.SkipLocked, Timeout: locking.Wait}
		if locking.Update || rowLock.Strength != 0 {
			request.Intent = isolation.Lock
		} else if locking.Share {
			request.Intent = isolation.Share
		}
		b.viewLock = rowLock
		s, err := b.open(from, request, catalog.Select)
		if err != nil {
			return nil, err
		}
		if err := s.rename(from.Columns); err != nil {
			return nil, err
		}
		if rowLock.Strength != 0 && s.table != nil {
			b.marks = append(b.marks, s.mark(rowLock))
		}
		return b.addSource(s)
	case *ast.Functions:
		return b.bindFunctions(from)
	case *ast.Derived:
		return b.bindDerived(from)
	case *ast.Join:
		return b.bindJoin(from, locking)
	}
	return nil, fmt.Errorf("cannot bind a %T", from)
}

func (p *planner) open(t *ast.Table, request isolation.Scan, needs catalog.Privileges) (*source, error) {
	alias, write := cmp.Or(t.Alias, t.Name.Table), request.Intent >= isolation.Lock
	use, known := p.within.redirect(Use{Name: t.Name, Alias: alias, Needs: needs, Write: write, Locks: p.LateLocks && request.Intent == isolation.Lock})
	table, view, err := p.Tables.Open(use)
	if err != nil {
		return nil, err
	}
	if view != nil && request.Intent >= isolation.Update && p.Standard {
		return nil, sqlerr.NotSupported.New("changing a system view")
	} else if view != nil {
		return p.viewSource(view, alias), nil
	}
	if request.Intent >= isolation.Update {
		p.written = nil
	}
	if table.View != nil {
		var s *source
		if request.Intent >= isolation.Update {
			s, err = p.writeView(table, alias, request, needs)
		} else {
			s, err = p.readView(table, alias, request)
		}
		if err != nil {
			return nil, err
		}
		return s, p.within.present(s, table, t.Name, known)
	}
	for _, hint := range t.Hints {
		for _, name := range hint.Indexes {
			if table.Index(name) == nil {
				return nil, sqlerr.UnknownIndex.New(name, alias)
			}
		}
	}
	if p.LateLocks {
		request = isolation.Scan{}
	}
	s := p.tableSource(table, alias)
	s.hints, s.request, p.opened = t.Hints, request, append(p.opened, s)
	if p.written != nil {
		s.wear(s.bare())
	}
	return s, p.within.present(s, table, t.Name, known)
}

func (b *block) bindJoin(e *ast.Join, locking ast.Locking) (*join, error) {
	left, err := b.bindFrom(e.Left, locking)
	if err != nil {
		return nil, err
	}
	preceding := b.preceding
	b.preceding = scope{slices.Concat(preceding.sources, left.sources), slices.Concat(preceding.visible, left.visible)}
	right, err := b.bindFrom(e.Right, locking)
	if b.preceding = preceding; err != nil {
		return nil, err
	}
	if e.Kind >= ast.RightJoin && right.needs()&left.sourceSet() != 0 {
		return nil, sqlerr.LateralAcrossJoin
	}
	for _, s := range right.sources {
		if slices.ContainsFunc(left.sources, s.clashesWith) {
			return nil, sqlerr.DuplicateAlias.New(s.alias)
		}
	}
	b.scope = scope{slices.Concat(left.sources, right.sources), slices.Concat(left.visible, right.visible)}
	on, err := b.conjuncts(e.On, "ON")
	if err != nil {
		return nil, err
	}
	if e.Kind == ast.RightJoin {
		left, right = right, left
	}
	var pairs [][2]*column
	if e.Natural || len(e.Using) > 0 {
		if on, pairs, err = b.merge(e, left.scope, right.scope); err != nil {
			return nil, err
		}
	}
	if e.Kind == ast.FullJoin {
		return b.bindFull(left, right, on, pairs)
	}
	right.conditions = append(right.conditions, on...)
	if e.Kind != ast.InnerJoin {
		if err := b.makeOptional(right); err != nil {
			return nil, err
		}
		right = &join{units: []*unit{{optional: right, sources: right.sourceSet(), needs: right.needs()}}}
	}
	if e.Kind != ast.InnerJoin || e.Straight {
		for _, u := range right.units {
			u.needs |= left.sourceSet()
		}
	}
	return &join{scope: b.scope, units: slices.Concat(left.units, right.units), conditions: slices.Concat(left.conditions, right.conditions)}, nil
}

// makeOptional notes that an outer join may put NULLs in place of a side's rows.
func (b *block) makeOptional(side *join) error {
	for _, s := range side.sources {
		if i := slices.IndexFunc(b.marks, func(m exec.Mark) bool { return m.Row == &s.row }); i >= 0 {
			return sqlerr.LockOnOptionalSide.New(lockClauses[b.marks[i].Strength])
		}
		s.optional = true
		for _, c := range s.columns {
			c.NotNull = false
		}
	}
	return nil
}

func (s *source) rename(names []string) error {
	if names == nil {
		return nil
	}
	columns := shown(s.columns)
	if len(names) > len(columns) {
		return sqlerr.TooManyNames.New("table", s.alias, len(columns), len(names))
	}
	for i, name := range names {
		columns[i].Name = name
	}
	return nil
}

func (s *source) clashesWith(other *source) bool {
	return s.alias == other.alias && s.alias != "" && (s.table == nil || other.table == nil || s.table.Name.Sibling("") == other.table.Name.Sibling(""))
}

// merge binds USING or NATURAL. Each pair of columns shows as the kept side's, ahead of the rest.
func (b *block) merge(e *ast.Join, kept, other scope) (on []term, pairs [][2]*column, err error) {
	for _, name := range e.Using {
		for _, side := range []scope{kept, other} {
			if _, err := side.mustFind(&ast.Column{Name: name}, "FROM"); err != nil {
				return nil, nil, err
			}
		}
	}
	var merged, hidden []*column
	for _, c := range shown(kept.visible) {
		if !e.Natural && !slices.ContainsFunc(e.Using, c.isNamed) {
			continue
		}
		partner, err := other.find(&ast.Column{Name: c.Name}, "FROM")
		if err != nil {
			return nil, nil, err
		}
		if partner != nil {
			on, merged, hidden = append(on, b.equate(c, partner)), append(merged, c), append(hidden, c, partner)
			pairs = append(pairs, [2]*column{c, partner})
		}
	}
	rest := slices.DeleteFunc(slices.Concat(kept.visible, other.visible), func(c *column) bool { return slices.Contains(hidden, c) })
	b.visible = append(merged, rest...)
	return on, pairs, nil
}
