package plan

import (
	"slices"
	"strings"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/exec"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// A layer is a view through which a table is written. The table's source wears the names of the
// outermost, and puts on those of another to bind its condition.
type layer struct {
	*unfolding
	where ast.Expr
	sees  attire
}

// An attire is how a source's columns are named.
type attire struct {
	alias   string
	columns []look
}

// A look is a column's name, and its place among those of *.
type look struct {
	name   string
	masked bool
	rank   int
}

func (s *source) attire() attire {
	a := attire{alias: s.alias}
	for _, c := range s.columns {
		a.columns = append(a.columns, look{c.Name, c.masked, c.rank})
	}
	return a
}

// bare returns the names that a table's own definition uses.
func (s *source) bare() attire {
	a := attire{alias: s.alias}
	for _, c := range s.table.Columns {
		a.columns = append(a.columns, look{name: c.Name})
	}
	return a
}

// wear names the source's columns, and returns how they were named.
func (s *source) wear(a attire) (before attire) {
	before, s.alias = s.attire(), a.alias
	for i, l := range a.columns {
		s.columns[i].Name, s.columns[i].masked, s.columns[i].rank = l.name, l.masked, l.rank
	}
	return before
}

// writeView returns the table under a view, with the view's columns.
func (p *planner) writeView(view *catalog.Table, alias string, request isolation.Scan, needs catalog.Privileges) (*source, error) {
	switch verb := strings.Split(needs.String(), ",")[0]; {
	case !view.View.Updatable && verb == "INSERT":
		return nil, sqlerr.ViewNotInsertable.New(view.Name.Table)
	case !view.View.Updatable:
		return nil, sqlerr.ViewNotUpdatable.New(view.Name.Table, verb)
	case needs&catalog.Insert != 0 && needs != catalog.Insert && !p.Standard: // it could reach a row outside the view
		return nil, sqlerr.NotSupported.New("REPLACE or ON DUPLICATE KEY UPDATE through a view")
	case needs != catalog.Insert:
		needs |= catalog.Select
	}
	q, leave, err := p.enter(view)
	if err != nil {
		return nil, err
	}
	defer leave()
	s, err := p.open(q.Select.From.(*ast.Table), request, needs)
	if err != nil {
		return nil, p.blame(view, err)
	}
	var under []*column // nil for one that is computed
	for _, item := range q.Select.Items {
		if name, plain := item.Expr.(*ast.Column); plain {
			c, _ := scope{[]*source{s}, s.columns}.find(name, "")
			under = append(under, c)
		} else if item.Star != nil {
			under = append(under, shown(s.columns)...)
		} else {
			under = append(under, nil)
		}
	}
	if len(under) != len(view.Columns) {
		return nil, sqlerr.ViewInvalid.New(view.Name.Database, view.Name.Table)
	}
	worn := attire{alias, slices.Repeat([]look{{masked: true}}, len(s.columns))}
	for i, c := range under {
		if c == nil || !worn.columns[c.position].masked {
			s.computed = append(s.computed, view.Columns[i].Name)
		} else {
			worn.columns[c.position] = look{name: view.Columns[i].Name, rank: i - len(under)}
		}
	}
	s.layers, p.written = append(s.layers, layer{p.within, q.Select.Where, s.wear(worn)}), s
	return s, nil
}

// refuseComputed words the use of a view's column that is not one of the table's.
func (t *target) refuseComputed(name *ast.Column) (term, bool) {
	if slices.ContainsFunc(t.source.computed, func(other string) bool { return catalog.SameName(other, name.Name) }) && t.State.Mistake == nil {
		t.State.Mistake = sqlerr.NotSupported.New("a view's computed column in a statement that writes through it")
	}
	return term{}, false
}

func (t *target) bindLayer(l layer, s *source) ([]term, error) {
	defer s.wear(s.wear(l.sees))
	within, common, b := t.within, t.common, t.newBlock(nil)
	defer func() { t.within, t.common = within, common }()
	t.within, t.common, b.scope, b.added = l.unfolding, nil, scope{[]*source{s}, s.columns}, 1
	terms, err := b.conjuncts(l.where, "WHERE")
	return terms, t.blame(l.view, err)
}

// where binds a statement's condition, after those of the views that it writes through.
func (t *target) where(e ast.Expr) (all []term, err error) {
	for _, l := range t.source.layers {
		terms, err := t.bindLayer(l, t.source)
		if err != nil {
			return nil, err
		}
		all = append(all, terms...)
	}
	own, err := t.conjuncts(e, "WHERE")
	return append(all, own...), err
}

// checkOptions returns the tests that keep a written row within the views that ask for it.
func (t *target) checkOptions() (checks []exec.Check, err error) {
	if t.written == nil || t.written.table != t.source.table {
		return nil, nil
	}
	cascaded := false
	for _, l := range slices.Backward(t.written.layers) {
		option := l.view.View.CheckOption
		if cascaded = cascaded || option == "CASCADED"; !cascaded && option == "" || l.where == nil {
			continue
		}
		terms, err := t.bindLayer(l, t.built)
		if err != nil {
			return nil, err
		}
		if holds := allOf(terms); holds != nil {
			checks = append(checks, exec.Check{Condition: func() (value.Value, error) {
				v, err := holds()
				if err == nil && !v.IsTrue() {
					err = sqlerr.CheckOptionFailed.New(l.view.Name.Database, l.view.Name.Table)
				}
				return v, err
			}})
		}
	}
	return checks, nil
}

// named returns the table or the view that the statement names.
func (s *source) named() *catalog.Table {
	if len(s.layers) > 0 {
		return s.layers[len(s.layers)-1].view
	}
	return s.table
}
