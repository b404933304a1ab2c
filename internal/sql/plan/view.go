package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/exec"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
)

// maxViewDepth bounds how deep views may be nested, and maxViews how many one statement may expand.
const (
	maxViewDepth = 64
	maxViews     = 10000
)

// An unfolding is a view whose query is being bound.
type unfolding struct {
	view    *catalog.Table // nil while it is being defined
	outer   *unfolding
	depth   int
	starred bool // its select list has a *
	// rights is the view whose definer's rights count, or nil for the session's own.
	rights *catalog.View
	// found and opened list the sources of a view that is being defined.
	found  []catalog.Source
	opened []*source
}

// Describe binds a query that is to define a relation, and returns its columns, its sources, and
// whether each of its rows is a row of one table.
func Describe(env Environment, q *ast.Query) (columns []expr.Column, sources []catalog.Source, updatable bool, err error) {
	p, x := newPlanner(env), &unfolding{depth: 1}
	p.within = x
	s, err := p.bindQuery(q, nil)
	if err == nil {
		s.settleTypes()
	}
	if err = p.firstError(err); err != nil {
		return nil, nil, false, err
	}
	for i, opened := range x.opened {
		for j, c := range shown(opened.columns) {
			x.found[i].Columns[j].Used = c.used
		}
	}
	if q.Select != nil && len(q.With) == 0 {
		_, single := q.Select.From.(*ast.Table)
		updatable = single && !p.RowIDs && s.transparent()
	}
	return s.columns, x.found, updatable, nil
}

// ParseView reads a view's query.
func ParseView(l expr.Language, v *catalog.View) (*ast.Query, error) {
	e, err := l.ParseExpr("(" + v.Query + "\n)")
	if q, ok := e.(*ast.Subquery); ok {
		return q.Query, err
	}
	return nil, cmp.Or(err, sqlerr.NotSupported.New("such a query in a view"))
}

// redirect makes a use within a view mean what it did when the view was made.
func (x *unfolding) redirect(u Use) (Use, *catalog.Source) {
	if x == nil || x.view == nil {
		return u, nil
	}
	u.InView, u.Rights = true, x.rights
	sources := x.view.View.Sources
	i := slices.IndexFunc(sources, func(s catalog.Source) bool { return s.Written == u.Name })
	if i < 0 {
		return u, nil
	}
	u.Name = sources[i].Name
	return u, &sources[i]
}

// present gives a source the columns that the view around it knows, or notes them for a new view.
func (x *unfolding) present(s *source, t *catalog.Table, written catalog.Name, known *catalog.Source) error {
	if known != nil {
		// * must not pass off one column as another, where nothing kept them from being moved.
		places := make([]int, 0, len(known.Columns))
		for _, k := range known.Columns {
			if at := t.Column(k.Name); k.Used && at >= 0 {
				places = append(places, at)
			}
		}
		if !slices.IsSorted(places) && x.starred {
			return sqlerr.ViewInvalid.New(x.view.Name.Database, x.view.Name.Table)
		}
		for _, c := range s.columns {
			i := slices.IndexFunc(known.Columns, func(k catalog.SourceColumn) bool { return c.isNamed(k.Name) })
			if c.masked = c.masked || i < 0 && !c.hidden(); c.masked {
				c.Name = ""
			} else if i >= 0 {
				c.Name = known.Columns[i].Written
			}
		}
	}
	if x == nil || x.view != nil {
		return nil
	}
	if t.Temporary {
		return sqlerr.NotSupported.New("a view of a temporary table")
	}
	found := catalog.Source{Written: written, Name: t.Name}
	for _, c := range shown(s.columns) {
		found.Columns = append(found.Columns, catalog.SourceColumn{Written: c.Name, Name: c.Name})
	}
	x.found, x.opened = append(x.found, found), append(x.opened, s)
	return nil
}

// enter starts on a view's query, which sees neither the statement's WITH nor its names.
func (p *planner) enter(view *catalog.Table) (q *ast.Query, leave func(), err error) {
	x, common := &unfolding{view: view, outer: p.within, depth: 1, rights: view.View}, p.common
	if x.outer != nil {
		x.depth += x.outer.depth
	}
	if view.View.Invoker {
		if x.rights = nil; x.outer != nil && !p.Standard {
			x.rights = x.outer.rights
		}
	}
	for outer := x.outer; outer != nil; outer = outer.outer {
		if outer.view != nil && outer.view.Name == view.Name {
			return nil, nil, sqlerr.ViewRecursion.New(view.Name.Database, view.Name.Table)
		}
	}
	if p.views++; x.depth > maxViewDepth || p.views > maxViews {
		return nil, nil, sqlerr.NotSupported.New(fmt.Sprintf("views nested over %d deep, or over %d in a statement,", maxViewDepth, maxViews))
	}
	if q, err = ParseView(p.Language, view.View); err != nil {
		return nil, nil, err
	}
	x.starred = q.Select == nil || slices.ContainsFunc(q.Select.Items, func(item ast.Item) bool { return item.Star != nil })
	p.within, p.common = x, nil
	return q, func() { p.within, p.common = x.outer, common }, nil
}

// blame reports what a view lacks as the view's fault, where nothing kept it from being dropped.
func (p *planner) blame(view *catalog.Table, err error) error {
	lacks := errors.Is(err, sqlerr.UnknownTable) || errors.Is(err, sqlerr.UnknownColumn) || errors.Is(err, sqlerr.TableDenied)
	if lacks && !p.Standard {
		return sqlerr.ViewInvalid.New(view.Name.Database, view.Name.Table)
	}
	return err
}

// readView binds a view as a derived table, which takes the statement's locks and conditions if it can.
func (p *planner) readView(view *catalog.Table, alias string, request isolation.Scan) (*source, error) {
	q, leave, err := p.enter(view)
	if err != nil {
		return nil, err
	}
	defer leave()
	if p.LateLocks {
		q = withLock(q, p.viewLock)
	} else if q.Select != nil && (request.Intent == isolation.Lock || request.Intent == isolation.Share) {
		q.Select.Locking = ast.Locking{
			Update: request.Intent == isolation.Lock, Share: request.Intent == isolation.Share, SkipLocked: request.SkipLocked, Wait: request.Timeout,
		}
	}
	inner, err := p.bindQuery(q, nil)
	if err != nil {
		return nil, p.blame(view, err)
	}
	if inner.settleTypes(); len(inner.columns) != len(view.Columns) {
		return nil, sqlerr.ViewInvalid.New(view.Name.Database, view.Name.Table)
	}
	columns := slices.Clone(inner.columns)
	for i, c := range view.Columns {
		columns[i].Name = c.Name
	}
	s := p.newSource(alias, columns, inner.place()[:len(columns)])
	if inner.derives(&[]*source{s}); inner.transparent() && view.View.Algorithm != "TEMPTABLE" {
		s.inner = inner
	} else {
		s.rows, s.fixed = exec.Replay(p.State, expr.Once(p.State, exec.Collect(p.State, inner.finish().source, s.slots)), s.slots), true
	}
	return s, nil
}
