package plan

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
)

// named returns the position of the result column that a name stands for, or -1.
func (s *selection) named(name *ast.Column) int {
	if name.Table != "" {
		return -1
	}
	return slices.IndexFunc(s.columns, func(c expr.Column) bool { return sameName(c.Name, name.Name, s.strict()) })
}

// isAmbiguous reports whether another result column has the same name as one, and another value.
func (s *selection) isAmbiguous(i int) bool {
	for j, c := range s.columns {
		if c.Name == s.columns[i].Name && !s.isOutput(i, s.outputs[j], s.items[j]) {
			return true
		}
	}
	return false
}

// isOutput reports whether a result column is the same as a term, written as text.
func (s *selection) isOutput(i int, t term, text ast.Expr) bool {
	if t.column != nil {
		return t.column == s.outputs[i].column
	}
	return containsExpr(s.items[i:i+1], text)
}

func (s *selection) alias(name *ast.Column) (term, bool) {
	i := s.named(name)
	if i < 0 {
		return term{}, false
	}
	s.refs = append(s.refs, s.outputs[i].refs...)
	return s.outputs[i], true
}

// item binds afresh the entry of the select list that has a name, for a clause that comes before the list.
func (s *selection) item(name *ast.Column) (term, bool) {
	items := s.text.Select.Items
	i := slices.IndexFunc(items, func(item ast.Item) bool { return item.Star == nil && catalog.SameName(item.Name, name.Name) })
	if i < 0 || name.Table != "" {
		return term{}, false
	}
	s.fallback = nil
	defer func() { s.fallback = s.item }()
	t, err := s.bind(items[i].Expr)
	return t, err == nil
}

// output returns the position of the result column that a key of GROUP BY or ORDER BY numbers, or -1.
func (s *selection) output(key ast.Expr) (int, error) {
	n, isPosition := position(key)
	if isPosition && (n < 1 || n > len(s.columns)) {
		if s.Standard {
			return -1, sqlerr.UnknownPosition.New(s.clause, n)
		}
		return -1, sqlerr.UnknownColumn.New(strconv.Itoa(n), s.clause)
	}
	return n - 1, nil
}

func (s *selection) orderBy() []ast.Order {
	if groups := s.text.Select.GroupBy; len(s.text.OrderBy) == 0 && slices.ContainsFunc(groups, func(o ast.Order) bool { return o.Descending }) {
		return groups
	}
	if on := s.text.Select.DistinctOn; on != nil {
		return slices.Concat(s.text.OrderBy, on)
	}
	return s.text.OrderBy
}

func (s *selection) bindOrderBy() error {
	const maxKeys = 2000 // each is compared with all before it
	if len(s.orderBy()) > maxKeys {
		return sqlerr.NotSupported.New(fmt.Sprint("ORDER BY with more than ", maxKeys, " keys"))
	}
	s.clause = "ORDER BY"
	for _, key := range s.orderBy() {
		i, err := s.output(key.Expr)
		if name, ok := key.Expr.(*ast.Column); ok {
			if i = s.named(name); s.strict() && i >= 0 && s.isAmbiguous(i) {
				return sqlerr.AmbiguousKey.New(s.clause, name.Name)
			}
		}
		if i < 0 && err == nil {
			i, err = s.addKey(key.Expr)
		}
		if err != nil {
			return err
		}
		s.keys = append(s.keys, sortKey(i, s.outputs[i], key))
	}
	if s.text.Select.DistinctOn != nil {
		return s.checkDistinctOn()
	}
	return nil
}

// addKey returns the position of a sort key that neither names nor numbers a result column.
func (s *selection) addKey(key ast.Expr) (int, error) {
	t, err := s.bind(key)
	if err == nil && s.Standard {
		for i := range s.items {
			if s.isOutput(i, t, key) {
				return i, nil
			}
		}
		if s.text.Select.Distinct && !s.Permissive {
			err = sqlerr.DistinctOrder
		}
	}
	s.outputs, s.items = append(s.outputs, t), append(s.items, key)
	return len(s.outputs) - 1, err
}
