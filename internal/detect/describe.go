package detect

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/graph"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/value"
)

// A description shows no more than this.
const (
	maxStatements = 12
	maxValue      = 80
)

func (f finding) database() string { return f.reasons[0].change.table.Name.Database }

// graph describes the finding, from the party that began first.
func (f finding) graph() (g Graph) {
	n, first := len(f.parties), 0
	involved := map[*statement]bool{}
	for i, p := range f.reasons {
		cause, effect := p.statements()
		if involved[cause], involved[effect] = true, true; f.parties[i][0].id < f.parties[first][0].id {
			first = i
		}
	}
	for i := range n {
		g.Transactions = append(g.Transactions, f.parties[(first+i)%n].describe(involved))
		if i < len(f.reasons) {
			e := f.reasons[(first+i)%n].describe(i, (i+1)%n)
			e.OnCycle = len(f.reasons) == n
			g.Edges = append(g.Edges, e)
		}
	}
	g.tellApart()
	return g
}

// tellApart adds the number to the names of one session's several transactions.
func (g Graph) tellApart() {
	uses := map[string]int{}
	for _, t := range g.Transactions {
		uses[t.Name]++
	}
	for i, t := range g.Transactions {
		if uses[t.Name] > 1 {
			g.Transactions[i].Name = fmt.Sprintf("%s#%d", t.Name, t.ID)
		}
	}
}

// describe shows the party's first statements, and any later ones that are involved.
func (p party) describe(involved map[*statement]bool) Transaction {
	first := p[0]
	shown := Transaction{ID: first.id, Session: first.session, Name: cmp.Or(first.source.Name, fmt.Sprint("T", first.id)), State: first.state}
	if len(p) > 1 {
		shown.Unit = first.source.Unit
	}
	level := isolation.Serializable
	for _, t := range p {
		if level = min(level, t.level); t.dirty {
			level = isolation.ReadUncommitted
		}
		for _, s := range t.statements {
			if len(shown.Statements) < maxStatements || involved[s] {
				shown.Statements = append(shown.Statements, s.describe())
			}
		}
	}
	shown.Level = level.SQL()
	return shown
}

func (s *statement) describe() Statement {
	shown := Statement{SQL: strings.ToValidUTF8(s.sql, "?"), Origin: s.origin}
	for _, v := range s.arguments {
		shown.Arguments = append(shown.Arguments, literal(v))
	}
	return shown
}

func literal(v value.Value) string {
	if v.IsNull() {
		return "NULL"
	}
	text := v.String()
	if len(text) > maxValue {
		text = text[:maxValue] + "…"
	}
	if v.Kind().IsNumber() {
		return text
	}
	return "'" + strings.ToValidUTF8(strings.ReplaceAll(text, "'", "''"), "?") + "'"
}

func (p dependency) describe(from, to int) Edge {
	c, t := p.change, p.change.table
	cause, effect := p.statements()
	e := Edge{From: from, To: to, Type: p.kind, Cause: cause.describe(), Effect: effect.describe(), Table: t.Name.Table, Predicate: p.effect >= removes}
	e.Row = listColumns(t, cmp.Or(c.before, c.after), identifying(t))
	switch {
	case c.before == "" && c.after == "":
		e.Row, e.Change = "a row", "inserted and deleted"
	case c.before == "":
		e.Change = "inserted " + listColumns(t, c.after, isolation.AllColumns)
	case c.after == "":
		e.Change = "deleted"
	default:
		var changes []string
		before, after := decode(t, c.before, nil), decode(t, c.after, nil)
		for i, column := range t.Columns {
			named := c.assigned != isolation.AllColumns && c.assigned&isolation.Field(column.Field) != 0
			if !column.Hidden && (named || before[i] != after[i]) {
				changes = append(changes, column.Name+": "+literal(before[i])+" -> "+literal(after[i]))
			}
		}
		e.Change = cmp.Or(strings.Join(changes, ", "), "the same values")
	}
	return e
}

// identifying returns the columns of a table's first unique key or, if it has none, all.
func identifying(t *catalog.Table) (columns isolation.Columns) {
	for _, ix := range t.Indexes {
		if ix.Unique && ix.Where == "" && columns == 0 {
			for _, p := range ix.Parts {
				if c := t.Columns[p.Column]; !c.Hidden {
					columns |= isolation.Field(c.Field)
				}
			}
		}
	}
	return cmp.Or(columns, isolation.AllColumns)
}

func listColumns(t *catalog.Table, row string, columns isolation.Columns) string {
	var list []string
	for i, v := range decode(t, row, nil) {
		if c := t.Columns[i]; columns&isolation.Field(c.Field) != 0 && !c.Hidden {
			list = append(list, c.Name+" = "+literal(v))
		}
	}
	return strings.Join(list, ", ")
}

// Graph returns the dependencies among the latest open transactions and the latest committed ones,
// with one edge for each type of dependency between two.
func (d *Detector) Graph() (g Graph) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.catchUp()
	byID := func(a, b *txn) int { return cmp.Compare(a.id, b.id) }
	open := slices.SortedFunc(maps.Keys(d.open), byID)
	shown := slices.Concat(d.kept[max(0, len(d.kept)-recent):], open[max(0, len(open)-recent):])
	for _, t := range shown {
		t.mu.Lock()
		defer t.mu.Unlock()
	}
	shown = slices.DeleteFunc(shown, func(t *txn) bool { return t.state == RolledBack || len(t.statements) == 0 })
	slices.SortFunc(shown, byID)
	for _, t := range shown {
		if _, isOpen := d.open[t]; isOpen {
			t.settle()
		}
		g.Transactions = append(g.Transactions, party{t}.describe(nil))
	}
	var edges []graph.Edge
	for i, from := range shown {
		for j, to := range shown {
			if i == j {
				continue
			}
			for _, p := range slices.CompactFunc(between(party{from}, party{to}), func(a, b dependency) bool { return a.kind == b.kind }) {
				g.Edges, edges = append(g.Edges, p.describe(i, j)), append(edges, graph.Edge{From: int32(i), To: int32(j)})
			}
		}
	}
	components := graph.New(len(shown), edges).Components()
	for i, e := range g.Edges {
		g.Edges[i].OnCycle = components.Of[e.From] == components.Of[e.To]
	}
	g.tellApart()
	return g
}
