package plan

import (
	"slices"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/sql/ast"
)

// Method is how a table is read.
type Method uint8

// The methods.
const (
	WholeTable Method = iota
	WholeIndex
	KeyRange
	KeyEqual
	KeyUnique
)

// An Access describes, for EXPLAIN, how one source is read.
type Access struct {
	Block  int
	Nested bool // the block is a subquery
	Alias  string
	Method Method
	// Index is nil for WholeTable. Parts counts the key parts that the search uses.
	Index      *catalog.Index
	Parts      int
	Candidates []string
	// Joined is set if the search depends on an earlier table's row.
	Joined             bool
	Filtered, Covering bool
	// Hashed is set if the rows are read once and then found by a join's keys.
	Hashed bool
	// Merged lists the indexes that are searched for the alternatives of an OR, while those hold few rows.
	Merged []string
	Sorted bool // the block's rows are sorted afterwards
}

// assumedRows is the size that the planner takes a table to have, unless it orders a join.
const assumedRows = 10000.0

// An order is an ORDER BY of plain columns, which an index might give without sorting.
type order struct {
	columns    []*column
	descending []bool
	nullsHigh  []bool // where there can be NULLs; an index has them lowest
	limited    bool
}

// A path is one way to read a table.
type path struct {
	index            *catalog.Index
	limits           []*restriction // on its leading key parts
	method           Method
	rows             float64
	unique           bool // rows counts the searches, each of which finds one at most
	ordered, reverse bool
	// nullsPart, unless zero, numbers from one the key part whose NULLs are read as its highest values.
	nullsPart  int
	candidates []string
	// instead is the way through the clustered index, for when this one would fetch too many rows.
	instead *path
	// inOrder is the best way that gives the wanted order, if any does.
	inOrder *path
}

// allows reports whether the hints let an index be searched or, with forOrder, be read for its order.
func (s *source) allows(ix *catalog.Index, forOrder bool) (allowed, forced bool) {
	listed, restricted := false, false
	for _, h := range s.hints {
		if forOrder && !h.ForOrder || !forOrder && !h.ForSearch {
			continue
		}
		named := slices.ContainsFunc(h.Indexes, func(name string) bool { return s.table.Index(name) == ix })
		if h.Ignore && named {
			return false, false
		}
		listed, restricted, forced = listed || named, restricted || !h.Ignore, forced || h.Force && named
	}
	return listed || !restricted, forced
}

// choosePath picks the search that promises the fewest rows; among equals, one that gives the
// order, and then the earliest index.
func (s *source) choosePath(limit *restriction, available sourceSet, wanted *order) path {
	best := path{index: s.table.Indexes[0], rows: assumedRows}
	if allowed, _ := s.allows(best.index, true); allowed {
		best.follow(s, wanted, limit, available)
	}
	var candidates []string
	var inOrder *path
	clustered := best
	for _, ix := range s.table.Indexes {
		p := path{index: ix, method: WholeIndex, rows: assumedRows}
		if allowed, forced := s.allows(ix, false); allowed {
			p.search(s, limit, available, forced)
		}
		allowed, forced := s.allows(ix, true)
		if allowed {
			p.follow(s, wanted, limit, available)
		}
		if len(p.limits) > 0 {
			candidates = append(candidates, ix.Name)
		} else if !p.ordered || !wanted.limited && !forced && !s.covers(ix, s.columns) {
			continue // fetching every row through an index costs more than sorting
		}
		if ix.Clustered() {
			clustered = p
		} else if _, searchForced := s.allows(ix, false); !searchForced && !p.ordered && p.method != KeyUnique {
			p.instead = new(clustered)
		}
		if p.ordered && (inOrder == nil || p.rows < inOrder.rows) {
			inOrder = new(p)
		}
		if p.rows < best.rows || p.rows == best.rows && p.ordered && !best.ordered {
			best = p
		}
	}
	best.candidates, best.inOrder = candidates, inOrder
	return best
}

// search finds the bounds on the path's leading key parts.
func (p *path) search(s *source, limit *restriction, available sourceSet, forced bool) {
	parts := p.index.Parts
	if !p.index.Unique {
		parts = s.table.KeyParts(p.index)
	}
	method, searches, unique := KeyEqual, 1.0, p.index.Unique
	for _, part := range parts {
		r := limit.on(s.columns[part.Column], available)
		if r == nil || r.shape == nearlyAll && len(p.limits) == 0 && !forced && !p.index.Clustered() {
			unique = false
			break
		}
		p.limits, unique = append(p.limits, r), unique && r.shape >= points && !r.isNull
		if p.rows *= selectivity[r.shape]; r.shape != point {
			method = KeyRange
		}
		if r.shape == points {
			searches *= 3
		} else if r.shape != point {
			break
		}
	}
	if len(p.limits) == 0 {
		return
	}
	if p.method, p.rows = method, searches*(2+p.rows); unique {
		if p.rows, p.unique = searches, true; method == KeyEqual {
			p.method = KeyUnique
		}
	}
}

var selectivity = [...]float64{nearlyAll: 0.9, oneSided: 0.3, between: 0.1, points: 0.001, point: 0.001}

// follow finds out whether the path, forward or in reverse, gives the wanted order.
func (p *path) follow(s *source, wanted *order, limit *restriction, available sourceSet) {
	if wanted == nil {
		return
	}
	fixed := func(c *column) bool {
		r := limit.on(c, available)
		return r != nil && r.shape == point
	}
	parts, at := s.table.KeyParts(p.index), 0
	decided, reverse, nullsPart := false, false, 0
	for i, c := range wanted.columns {
		if c.source != s {
			return
		}
		if fixed(c) {
			continue
		}
		for at < len(parts) && parts[at].Prefix == 0 && fixed(s.columns[parts[at].Column]) {
			at++
		}
		if at == len(parts) || parts[at].Column != c.position || parts[at].Prefix > 0 {
			return
		}
		backward := wanted.descending[i] != parts[at].Descending
		if decided && backward != reverse || wanted.nullsHigh[i] && (decided || at > len(p.limits)) {
			return
		}
		if at, reverse, decided = at+1, backward, true; wanted.nullsHigh[i] {
			nullsPart = at
		}
	}
	p.ordered, p.reverse, p.nullsPart = true, reverse, nullsPart
}

// covers reports whether an index's entries hold those of the columns that are the source's and used.
func (s *source) covers(ix *catalog.Index, columns []*column) bool {
	return s.within(s.table.KeyParts(ix), columns)
}

func (s *source) within(parts []catalog.Part, columns []*column) bool {
	return !slices.ContainsFunc(columns, func(c *column) bool {
		return c.source == s && c.used && !slices.ContainsFunc(parts, func(p catalog.Part) bool { return p.Column == c.position && p.Prefix == 0 })
	})
}

// narrowest returns the covering secondary index with the fewest parts, or nil.
func (s *source) narrowest() (best *catalog.Index) {
	for _, ix := range s.table.Indexes[1:] {
		if allowed, _ := s.allows(ix, false); allowed && s.covers(ix, s.columns) && (best == nil || len(ix.Parts) < len(best.Parts)) {
			best = ix
		}
	}
	return best
}

// orderOf returns the order that sort keys ask for, or nil unless they are all plain columns.
func orderOf(keys []term, by []ast.Order, limited bool) *order {
	o := &order{limited: limited}
	for i, key := range keys {
		if key.column == nil {
			return nil
		}
		o.nullsHigh = append(o.nullsHigh, by[i].NullsHigh && !key.column.NotNull)
		o.columns, o.descending = append(o.columns, key.column), append(o.descending, by[i].Descending)
	}
	if len(keys) == 0 {
		return nil
	}
	return o
}
