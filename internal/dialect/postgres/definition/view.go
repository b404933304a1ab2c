package definition

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/sqlc-dev/oliphant"
	pg "github.com/sqlc-dev/oliphant/ast"

	"github.com/isola/isola/internal/catalog"
)

// View writes a view's query, to mean over its sources as they now are what it meant when it was made.
func (p Printer) View(t *catalog.Table) (string, error) {
	tree, err := oliphant.Parse(t.View.Query)
	if err != nil {
		return "", err
	}
	root := reflect.ValueOf(tree)
	r := restating{p, sourcesIn(root, t.View), map[*pg.RangeVar]bool{}, map[string]bool{}}
	eachNode(root, func(c *pg.ColumnRef) {
		c.Fields = c.Fields[max(0, len(c.Fields)-2):] // its table may now be an alias
		r.mentioned[lastWord(c.Fields)] = true
	})
	eachNode(root, func(j *pg.JoinExpr) {
		for _, name := range j.UsingClause {
			r.mentioned[name.GetString_().GetSval()] = true
		}
	})
	eachNode(root, r.spellStars)
	eachNode(root, func(n *pg.Node) {
		if s, ok := r.sources[n.GetRangeVar()]; ok {
			r.restate(n, s)
		}
	})
	nameOutputs(tree.Stmts[0], t)
	text, err := oliphant.Deparse(tree)
	return " " + text + ";", err
}

// A restating is the work on one view's query.
type restating struct {
	Printer
	sources map[*pg.RangeVar]catalog.Source
	// open holds the tables whose every column counts: those under a NATURAL join or a * that remains.
	open map[*pg.RangeVar]bool
	// mentioned holds the names of columns in the query.
	mentioned map[string]bool
}

// sourcesIn finds the names that mean a source, and not an entry of a WITH.
func sourcesIn(root reflect.Value, v *catalog.View) map[*pg.RangeVar]catalog.Source {
	common := map[*pg.RangeVar]bool{}
	eachNode(root, func(s *pg.SelectStmt) {
		entries := s.WithClause.GetCtes()
		for i, entry := range entries {
			early := map[*pg.RangeVar]bool{}
			if !s.WithClause.Recursive {
				eachNode(reflect.ValueOf(entries[:i+1]), func(r *pg.RangeVar) { early[r] = true })
			}
			eachNode(reflect.ValueOf(s), func(r *pg.RangeVar) {
				common[r] = common[r] || !early[r] && r.Schemaname == "" && r.Relname == entry.GetCommonTableExpr().Ctename
			})
		}
	})
	sources := map[*pg.RangeVar]catalog.Source{}
	eachNode(root, func(r *pg.RangeVar) {
		i := slices.IndexFunc(v.Sources, func(s catalog.Source) bool { return s.Written.Table == r.Relname && s.Written.Schema == r.Schemaname })
		if i >= 0 && !common[r] {
			sources[r] = v.Sources[i]
		}
	})
	return sources
}

// tablesOf lists the entries of a FROM, with nil for one that is no name. merged is set if a join
// merges or renames columns, and natural if it finds them by itself.
func tablesOf(from ...*pg.Node) (tables []*pg.RangeVar, merged, natural bool) {
	for _, n := range from {
		j := n.GetJoinExpr()
		if j == nil {
			tables = append(tables, n.GetRangeVar())
			continue
		}
		joined, m, nat := tablesOf(j.Larg, j.Rarg)
		tables, natural = append(tables, joined...), natural || nat || j.IsNatural
		merged = merged || m || natural || len(j.UsingClause) > 0 || j.Alias != nil
	}
	return tables, merged, natural
}

// spellStars replaces each * of a block that stands for whole sources.
func (r restating) spellStars(s *pg.SelectStmt) {
	tables, merged, natural := tablesOf(s.FromClause...)
	var targets []*pg.Node
	open := natural
	for _, target := range s.TargetList {
		fields := target.GetResTarget().GetVal().GetColumnRef().GetFields()
		if len(fields) == 0 || fields[len(fields)-1].GetAStar() == nil {
			targets = append(targets, target)
			continue
		}
		starred := slices.DeleteFunc(slices.Clone(tables), func(t *pg.RangeVar) bool { return len(fields) > 1 && aliasOf(t) != lastWord(fields[:1]) })
		if len(starred) == 0 || merged && len(fields) == 1 || slices.ContainsFunc(starred, func(t *pg.RangeVar) bool {
			_, known := r.sources[t]
			return !known || len(t.Alias.GetColnames()) > 0
		}) {
			targets, open = append(targets, target), true
			continue
		}
		for _, t := range starred {
			for _, c := range r.sources[t].Columns {
				if len(tables) > 1 {
					targets = append(targets, output("", aliasOf(t), c.Written))
				} else {
					targets = append(targets, output("", c.Written))
				}
			}
		}
	}
	s.TargetList = targets
	for _, t := range tables {
		r.open[t] = open
	}
}

func aliasOf(r *pg.RangeVar) string { return cmp.Or(r.GetAlias().GetAliasname(), r.GetRelname()) }

func wordNodes(words ...string) (nodes []*pg.Node) {
	for _, word := range words {
		nodes = append(nodes, oliphant.MakeStrNode(word))
	}
	return nodes
}

// output returns an entry of a select list for a column.
func output(alias string, column ...string) *pg.Node {
	ref := &pg.Node{Node: &pg.Node_ColumnRef{ColumnRef: &pg.ColumnRef{Fields: wordNodes(column...)}}}
	return &pg.Node{Node: &pg.Node_ResTarget{ResTarget: &pg.ResTarget{Name: alias, Val: ref}}}
}

func selectFrom(targets []*pg.Node, from *pg.Node) *pg.Node {
	return &pg.Node{Node: &pg.Node_SelectStmt{SelectStmt: &pg.SelectStmt{
		TargetList: targets, FromClause: []*pg.Node{from}, Op: pg.SetOperation_SETOP_NONE, LimitOption: pg.LimitOption_LIMIT_OPTION_DEFAULT,
	}}}
}

// restate points a name in FROM to its source. Aliases give the columns the names that the view
// knows, which keeps it updatable. Only a subquery can hide new columns from an open table.
func (r restating) restate(n *pg.Node, s catalog.Source) {
	name, t := n.GetRangeVar(), r.Catalog.Table(s.Name)
	if t == nil {
		return
	}
	alias := &pg.Alias{Aliasname: aliasOf(name), Colnames: name.Alias.GetColnames()}
	if name.Relname != s.Name.Table {
		name.Alias = alias
	}
	name.Catalogname, name.Schemaname, name.Relname = "", when(!r.Visible(s.Name), s.Name.SchemaName()), s.Name.Table
	if s.Matches(t) {
		return
	}
	if r.open[name] || len(alias.Colnames) > 0 {
		var targets []*pg.Node
		for _, c := range s.Columns {
			if t.Column(c.Name) >= 0 {
				targets = append(targets, output(when(c.Written != c.Name, c.Written), c.Name))
			} else {
				targets = append(targets, &pg.Node{Node: &pg.Node_ResTarget{ResTarget: &pg.ResTarget{
					Name: c.Written, Val: &pg.Node{Node: &pg.Node_AConst{AConst: &pg.A_Const{Isnull: true}}},
				}}})
			}
		}
		name.Alias = nil
		n.Node = &pg.Node_RangeSubselect{RangeSubselect: &pg.RangeSubselect{Subquery: selectFrom(targets, &pg.Node{Node: n.Node}), Alias: alias}}
		return
	}
	var names []string
	for _, c := range t.DeclaredColumns() {
		written := c.Name
		if known := s.Column(c.Name); known != nil {
			written = known.Written
		} else {
			for r.mentioned[written] || slices.Contains(names, written) || slices.ContainsFunc(s.Columns, func(k catalog.SourceColumn) bool { return k.Written == written }) {
				written += "_1"
			}
		}
		if names = append(names, written); written != c.Name {
			name.Alias, alias.Colnames = alias, wordNodes(names...)
		}
	}
}

// nameOutputs gives the query's columns the names that the view has for them.
func nameOutputs(query *pg.RawStmt, t *catalog.Table) {
	var names []string
	var targets []*pg.Node
	for _, c := range t.Columns {
		names, targets = append(names, c.Name), append(targets, output("", c.Name))
	}
	if slices.Equal(names, t.View.Outputs) || len(names) != len(t.View.Outputs) {
		return
	}
	s, starred := query.Stmt.GetSelectStmt(), false
	eachNode(reflect.ValueOf(s.TargetList), func(*pg.A_Star) { starred = true })
	// These clauses may refer to the names that the query gave.
	if starred || len(s.TargetList) != len(names) || len(s.SortClause)+len(s.GroupClause)+len(s.DistinctClause) > 0 {
		alias := &pg.Alias{Aliasname: t.Name.Table, Colnames: wordNodes(names...)}
		query.Stmt = selectFrom(targets, &pg.Node{Node: &pg.Node_RangeSubselect{RangeSubselect: &pg.RangeSubselect{Subquery: query.Stmt, Alias: alias}}})
		return
	}
	for i, target := range s.TargetList {
		if names[i] != t.View.Outputs[i] {
			target.GetResTarget().Name = names[i]
		}
	}
}

// eachNode visits a tree from its leaves up.
func eachNode[T any](v reflect.Value, visit func(*T)) {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		eachNode(v.Elem(), visit)
		if n, ok := v.Interface().(*T); ok && n != nil {
			visit(n)
		}
	case reflect.Slice:
		for i := range v.Len() {
			eachNode(v.Index(i), visit)
		}
	case reflect.Struct:
		for field, content := range v.Fields() {
			if field.IsExported() {
				eachNode(content, visit)
			}
		}
	}
}
