package plan

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/exec"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// generator returns nil unless a function returns rows.
func (p *planner) generator(name string, args []term) (*expr.Generator, error) {
	if l, ok := p.Language.(expr.Generating); ok {
		return l.Generator(name, exprsOf(args))
	}
	return nil, nil
}

// bindFunctions binds calls in FROM, which can read the tables before them.
func (b *block) bindFunctions(f *ast.Functions) (*join, error) {
	b.scope, b.clause = b.preceding, "functions in FROM"
	var columns []expr.Column
	var generators []*expr.Generator
	all, err := b.track(func() (term, error) {
		for _, item := range f.Calls {
			g, err := b.rowsOf(item.Expr)
			if err != nil {
				return term{}, err
			}
			for _, c := range g.Columns {
				if len(f.Calls) == 1 {
					c.Name = cmp.Or(c.Name, f.Alias)
				}
				c.Name = cmp.Or(c.Name, item.Name)
				columns = append(columns, c)
			}
			generators = append(generators, g)
		}
		return term{}, nil
	})
	if err != nil {
		return nil, err
	}
	if f.Ordinality {
		columns = append(columns, expr.Column{Name: "ordinality", Type: value.TypeInt})
	}
	if columns, err = renamed(columns, f.Columns, "table", f.Alias); err != nil {
		return nil, err
	}
	s := b.newSource(f.Alias, columns, make([]value.Value, len(columns)))
	sources, slots, rest := []exec.Source(nil), [][]value.Value(nil), s.slots
	for _, g := range generators {
		own := rest[:len(g.Columns)]
		sources, slots, rest = append(sources, exec.Generate(b.State, g, own)), append(slots, own), rest[len(own):]
	}
	if s.rows, s.fixed, s.needs = exec.Zip(b.State, sources, slots), !all.varies, all.sources(); f.Ordinality {
		s.rows = exec.Numbered(s.rows, &rest[0])
	}
	return b.addSource(s)
}

// rowsOf binds a call in FROM. One that returns a value gives one row.
func (b *block) rowsOf(e ast.Expr) (*expr.Generator, error) {
	if call, ok := e.(*ast.Call); ok {
		args, err := b.bindAll(call.Args)
		if err != nil {
			return nil, err
		}
		if g, err := b.generator(call.Name, args); g != nil || err != nil {
			return g, err
		}
	}
	t, err := b.bind(e)
	return &expr.Generator{Columns: []expr.Column{{Type: t.Type}}, Rows: func(_ []value.Value, yield func(...value.Value) error) error {
		v, err := t.Eval()
		if err != nil {
			return err
		}
		return yield(v)
	}}, err
}

// An expansion is a call, in a select list, that makes several rows of each.
type expansion struct {
	text   *ast.Call
	source *source
	// depth counts the levels of such calls in its arguments. Those of one depth run side by side.
	depth int
}

func (b *block) bindCall(e *ast.Call) (term, error) {
	if isWindowFunction(e.Name) {
		return term{}, sqlerr.OverNeeded.New(e.Name)
	}
	args, err := b.bindAll(e.Args)
	if err != nil {
		return term{}, err
	}
	if g, err := b.generator(e.Name, args); err != nil {
		return term{}, err
	} else if g != nil {
		return b.expand(e, cmp.Or(g.Packed, g), args)
	}
	call, err := b.Language.Call(e.Name, exprsOf(args))
	if slices.Contains([]string{"+", "-", "*", "/", "%"}, e.Name) {
		return b.passingNulls(term{Expr: call}, args...), err
	}
	return term{Expr: call}, err
}

func (b *block) expand(e *ast.Call, g *expr.Generator, args []term) (term, error) {
	switch {
	case b.selected == nil || b.inWindow || b.clause != "GROUP BY" && (b.grouping == nil || b.clause == "HAVING"):
		return term{}, sqlerr.MisplacedGenerator.New(b.clause)
	case len(g.Columns) != 1:
		return term{}, sqlerr.NotSupported.New("a function that returns several columns outside FROM")
	}
	i := slices.IndexFunc(b.expansions, func(x *expansion) bool { return reflect.DeepEqual(x.text, e) })
	if i < 0 {
		x := &expansion{text: e, source: b.newSource("", g.Columns, make([]value.Value, 1))}
		x.source.rows = exec.Generate(b.State, g, x.source.slots)
		for _, inner := range b.expansions {
			if inner.isReadBy(args) {
				x.depth = max(x.depth, inner.depth+1)
			}
		}
		i, b.expansions = len(b.expansions), append(b.expansions, x)
	}
	c := b.expansions[i].source.columns[0]
	b.refs = append(b.refs, c)
	return term{Expr: b.read(c)}, nil
}

func (x *expansion) isReadBy(terms []term) bool {
	return slices.ContainsFunc(terms, func(t term) bool { return slices.Contains(t.refs, x.source.columns[0]) })
}

// expanded follows rows with the expansions that are grouped by, or with the others.
func (s *selection) expanded(rows exec.Source, groupedBy bool) exec.Source {
	for depth := range len(s.expansions) {
		var sources []exec.Source
		var slots [][]value.Value
		for _, x := range s.expansions {
			if x.depth == depth && x.isReadBy(s.groupKeys) == groupedBy {
				sources, slots = append(sources, x.source.rows), append(slots, x.source.slots)
			}
		}
		if sources != nil {
			rows = exec.Nest(rows, exec.Zip(s.State, sources, slots))
		}
	}
	return rows
}
