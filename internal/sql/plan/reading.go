package plan

import (
	"slices"

	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/exec"
)

// observed reports whether the detector is on. If not, nothing in this file has any work to do.
func (p *planner) observed() bool { return p.State.Apart != nil }

// A wording is a condition as it was written, so that it can be bound again apart from its plan.
type wording struct {
	tree   ast.Expr
	leaves []leaf
}

// A leaf is a part of a condition that takes its value from a row, a parameter or the session.
type leaf struct {
	tree ast.Expr
	term
}

func (p *planner) noteLeaf(e ast.Expr, t term) {
	switch e.(type) {
	case *ast.Param, *ast.Column, *ast.Variable:
	case *ast.Call:
		if len(t.refs) > 0 {
			return
		}
	default:
		return
	}
	p.leaves = append(p.leaves, leaf{e, t})
}

// worded binds an expression and keeps its wording. One with a subquery or a volatile call has
// none, since it cannot be evaluated again.
func (p *planner) worded(e ast.Expr, bind func() (term, error)) (term, error) {
	leaves, blocks := len(p.leaves), p.blocks
	t, err := bind()
	if p.observed() && p.blocks == blocks && !t.Volatile && !t.aggregated {
		t.wording = &wording{e, slices.Clip(p.leaves[leaves:])}
	}
	return t, err
}

func (b *block) bindWorded(e ast.Expr) (term, error) {
	return b.worded(e, func() (term, error) { return b.bindCondition(e, "WHERE") })
}

// equate binds the equality of two columns that USING implies.
func (b *block) equate(c, partner *column) term {
	t, _ := b.track(func() (term, error) {
		left, right := leaf{&ast.Column{Name: c.Name}, b.use(c)}, leaf{&ast.Column{Name: partner.Name}, b.use(partner)}
		t := b.compare(ast.Equal, left.term, right.term)
		t.wording = &wording{&ast.Compare{Op: ast.Equal, Left: left.tree, Right: right.tree}, []leaf{left, right}}
		return t, nil
	})
	return t
}

func (s *source) owns(l leaf) bool { return l.column != nil && l.column.source == s }

// canFreeze is false for a condition that reaches the source's row through an alias.
func (s *source) canFreeze(t term) bool {
	return t.wording != nil && !slices.ContainsFunc(t.wording.leaves, func(l leaf) bool {
		return !s.owns(l) && slices.ContainsFunc(l.refs, func(c *column) bool { return c.source == s })
	})
}

// spelledOut adds to some conditions those of outer queries that they stand for.
func spelledOut(conditions []term) []term {
	all := slices.Clip(conditions)
	for _, t := range conditions {
		all = append(all, t.restated...)
	}
	return all
}

// restate words the conditions on a transparent derived table as conditions on the source within
// it. It leaves out those that read a computed column.
func (s *source) restate(conditions []term) (restated []term) {
	for _, t := range spelledOut(conditions) {
		if !s.canFreeze(t) {
			continue
		}
		leaves, plain := slices.Clone(t.wording.leaves), true
		for i, l := range leaves {
			if s.owns(l) {
				leaves[i].term = s.inner.outputs[l.column.position]
				plain = plain && leaves[i].column != nil
			}
		}
		if plain {
			restated = append(restated, term{wording: &wording{t.wording.tree, leaves}})
		}
	}
	return restated
}

// reading describes a scan along a path for the detector, or returns nil if there is none. The
// scan must test the conditions that it returns.
func (b *block) reading(s *source, p path, conditions []term) (*isolation.Reading, []term) {
	if !b.observed() {
		return nil, conditions
	}
	r := &isolation.Reading{Writes: s.request.Intent >= isolation.Update, SkipLocked: s.request.SkipLocked}
	for _, m := range b.marks {
		if m.Row == &s.row {
			r.Locks, r.Writes, r.SkipLocked = true, m.ToWrite, m.SkipLocked
		}
	}
	f, tests := &freezer{table: s.table, state: b.State}, make([]int, len(s.columns))
	for _, t := range spelledOut(conditions) {
		if !s.canFreeze(t) {
			continue
		}
		settled := len(p.limits) > 0 && p.index.Parts[0].Prefix == 0 && t.settled == s.columns[p.index.Parts[0].Column]
		if !settled {
			f.trees = append(f.trees, t.wording.tree)
		}
		for _, l := range t.wording.leaves {
			if s.owns(l) {
				tests[l.column.position]++
				f.columns = append(f.columns, l)
			} else if !settled {
				f.others = append(f.others, l)
			}
		}
	}
	r.Freeze = f.finish()
	b.tallies = append(b.tallies, tally{r, s, tests})
	return r, s.witnessed(r, conditions)
}

// witnessed returns the conditions with a witness to each that cannot be frozen.
func (s *source) witnessed(r *isolation.Reading, conditions []term) []term {
	conditions = slices.Clone(conditions)
	for i, t := range conditions {
		if s.canFreeze(t) {
			continue
		}
		w := &witness{}
		for _, c := range t.refs {
			if c.source == s && !slices.Contains(w.columns, c) {
				w.columns, r.Used = append(w.columns, c), r.Used|c.field()
			}
		}
		if !t.Volatile && !r.SkipLocked && len(w.columns) <= len(testimony{}) {
			conditions[i].Eval = w.listen(t.Eval)
			w.narrow(r, s.table)
		}
	}
	return conditions
}

func (c *column) field() isolation.Columns { return isolation.Field(c.Source.Field) }

// A tally is a reading whose columns are yet to be named, with how often its filter tests each.
type tally struct {
	*isolation.Reading
	source *source
	tests  []int
}

// A derivation is a query, and the sources that read its result.
type derivation struct {
	*selection
	readers *[]*source
}

// derives notes that the result's columns matter only as far as the readers use them.
func (s *selection) derives(readers *[]*source) {
	if s.observed() && !s.grouped() && !s.reshaped() && !s.text.Select.Distinct && len(s.having) == 0 {
		s.derivations = append(s.derivations, derivation{s, readers})
	}
}

// settleReadings names the columns of each reading, once every use in the statement is known.
func (p *planner) settleReadings() {
	for _, d := range slices.Backward(p.derivations) { // a query is bound before those that read it
		for i, output := range d.outputs {
			more := -1 // the query's own mention is no use
			if i >= len(d.columns) || output.Volatile || slices.ContainsFunc(d.keys, func(k exec.SortKey) bool { return k.Column == i }) {
				more = 1
			} else {
				for _, s := range *d.readers {
					more += s.columns[i].uses
				}
			}
			for _, c := range output.refs {
				c.uses += more
			}
		}
	}
	for _, t := range p.tallies {
		for i, c := range t.source.columns {
			if c.uses > t.tests[i] {
				t.Used |= c.field()
			} else if t.tests[i] > 0 {
				t.Tested |= c.field()
			}
		}
	}
}

// readsExisting describes what an upsert makes of the row that it collides with. RETURNING takes
// from that row whatever the statement leaves unassigned.
func (t *target) readsExisting(u *exec.Updater, where []term, returned *source) {
	if !t.observed() {
		return
	}
	where, _ = partition(where, t.source.canFreeze)
	u.Existing, _ = t.reading(t.source, path{}, where)
	u.Existing.Writes = true
	unassigned := &source{columns: slices.DeleteFunc(slices.Clone(returned.columns), func(c *column) bool { return assigns(u, c) })}
	t.tallies = append(t.tallies, tally{u.Existing, unassigned, make([]int, len(unassigned.columns))})
}

func assigns(u *exec.Updater, c *column) bool {
	return slices.ContainsFunc(u.Set, func(a exec.Assignment) bool { return a.Column == c.position })
}

// readsForChecks describes each CHECK that sets an assigned column against one that is not, as a
// search for the versions of the row on which the update would have failed.
func (t *target) readsForChecks(u *exec.Updater) error {
	if !t.observed() {
		return nil
	}
	for _, check := range t.source.table.Checks {
		condition, err := t.bindDefinition(t.built, check.Expr, "CHECK")
		if err != nil {
			return err
		}
		if condition.wording == nil || !slices.ContainsFunc(condition.refs, func(c *column) bool { return assigns(u, c) }) {
			continue
		}
		r, f := &isolation.Reading{}, &freezer{table: t.source.table, state: t.State, trees: []ast.Expr{&ast.Not{Operand: condition.wording.tree}}}
		for _, l := range condition.wording.leaves {
			if t.built.owns(l) && !assigns(u, l.column) && !l.column.generated() {
				f.columns, r.Tested = append(f.columns, l), r.Tested|l.column.field()
			} else {
				f.others = append(f.others, l)
			}
		}
		if r.Freeze = f.finish(); r.Tested != 0 {
			u.Checked = append(u.Checked, r)
		}
	}
	return nil
}
