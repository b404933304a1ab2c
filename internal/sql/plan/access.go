package plan

import (
	"slices"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/exec"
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
	Sorted             bool // the block's rows are sorted afterwards
}

// assumedRows is the size that the planner takes a table to have, unless it orders a join.
const assumedRows = 10000.0

// An order is an ORDER BY of plain columns, which an index might give without sorting.
type order struct {
	columns    []*column
	descending []bool
	limited    bool
}

// A path is one way to read a table.
type path struct {
	index            *catalog.Index
	limits           []*restriction // on its leading key parts
	method           Method
	rows             float64
	ordered, reverse bool
	candidates       []string
	// instead is the way through the clustered index, for when this one would fetch too many rows.
	instead *path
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
		best.ordered, best.reverse = s.gives(best.index, wanted, limit, available)
	}
	var candidates []string
	clustered := best
	for _, ix := range s.table.Indexes {
		p := path{index: ix, method: WholeIndex, rows: assumedRows}
		if allowed, forced := s.allows(ix, false); allowed {
			p.search(s, limit, available, forced)
		}
		allowed, forced := s.allows(ix, true)
		if allowed {
			p.ordered, p.reverse = s.gives(ix, wanted, limit, available)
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
		if p.rows < best.rows || p.rows == best.rows && p.ordered && !best.ordered {
			best = p
		}
	}
	best.candidates = candidates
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
		if p.rows = searches; method == KeyEqual {
			p.method = KeyUnique
		}
	}
}

var selectivity = [...]float64{nearlyAll: 0.9, oneSided: 0.3, between: 0.1, points: 0.001, point: 0.001}

// gives reports whether reading an index, forward or in reverse, gives the wanted order.
func (s *source) gives(ix *catalog.Index, wanted *order, limit *restriction, available sourceSet) (ordered, reverse bool) {
	if wanted == nil {
		return false, false
	}
	fixed := func(c *column) bool {
		r := limit.on(c, available)
		return r != nil && r.shape == point
	}
	parts, decided := s.table.KeyParts(ix), false
	for i, c := range wanted.columns {
		if c.source != s {
			return false, false
		}
		if fixed(c) {
			continue
		}
		for len(parts) > 0 && parts[0].Prefix == 0 && fixed(s.columns[parts[0].Column]) {
			parts = parts[1:]
		}
		if len(parts) == 0 || parts[0].Column != c.position || parts[0].Prefix > 0 {
			return false, false
		}
		backward := wanted.descending[i] != parts[0].Descending
		if decided && backward != reverse {
			return false, false
		}
		parts, reverse, decided = parts[1:], backward, true
	}
	return true, reverse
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

// scanTable builds the scan of a table along a path, with the conditions as its filter.
func (b *block) scanTable(s *source, p path, conditions []term) exec.Source {
	scan := b.newScan(s, p, conditions)
	access := Access{Method: p.method, Parts: len(p.limits), Candidates: p.candidates, Covering: scan.Request.Covering}
	access.Joined = slices.ContainsFunc(p.limits, func(r *restriction) bool { return r.needs != 0 })
	if p.method != WholeTable || p.ordered {
		access.Index, access.Method = p.index, max(p.method, WholeIndex)
	}
	scan.Request.Lookup = p.method == KeyUnique && !access.Joined && s.request.Intent < isolation.Update
	if p.instead != nil && !access.Joined && !access.Covering && b.outer == nil && !b.LateLocks {
		scan.Otherwise = b.newScan(s, *p.instead, conditions)
	}
	s.index = p.index
	b.explain(s, access, conditions)
	return scan.Source
}

func (b *block) newScan(s *source, p path, conditions []term) *exec.TableScan {
	if len(p.limits) > 0 && p.index.Parts[0].Prefix == 0 {
		_, conditions = partition(conditions, func(t term) bool { return t.settled == s.columns[p.index.Parts[0].Column] })
	}
	scan := &exec.TableScan{Request: s.request, State: b.State, Table: s.table, Index: p.index, Filter: allOf(conditions), Slots: s.slots, Row: &s.row}
	for i, part := range s.table.KeyParts(p.index)[:len(p.limits)] {
		scan.Bounds = append(scan.Bounds, p.limits[i].bounds(exec.KeyPart{Table: s.table, Part: part}))
	}
	for _, c := range s.columns {
		if c.used {
			scan.Fields = max(scan.Fields, c.Source.Field+1)
		}
	}
	scan.LateFields, scan.Request.Reverse = s.fieldsAfter(conditions, scan.Fields), p.reverse
	if parts := s.rebuildable(p.index); parts != nil && b.onlyReads(s) {
		scan.Request.Rebuild = s.table.Rebuilder(parts, scan.Fields)
	}
	switch narrow := s.narrowest(); {
	case b.LateLocks || s.request.Intent >= isolation.Update:
	case !p.index.Clustered():
		scan.Request.Covering = s.covers(p.index, s.columns)
		indexed, _ := partition(conditions, func(t term) bool { return !t.Volatile && s.covers(p.index, t.refs) })
		scan.IndexFilter = allOf(indexed)
	case p.method == WholeTable && !p.ordered && narrow != nil:
		scan.Request.Narrower = &narrow.Index
	}
	return scan
}

// fieldsAfter counts those of a row's first fields that follow all that the conditions read.
func (s *source) fieldsAfter(conditions []term, fields int) int {
	read := 0
	for _, t := range conditions {
		if t.Volatile { // it may stand for an outer block's conditions
			return 0
		}
		for _, c := range t.refs {
			if c.source == s {
				read = max(read, c.Source.Field+1)
			}
		}
	}
	return max(0, fields-read)
}

// rebuildable returns the leading parts of a secondary index's keys, if all the used columns can be read from them.
func (s *source) rebuildable(ix *catalog.Index) []catalog.Part {
	parts := s.table.KeyParts(ix)
	if i := slices.IndexFunc(parts, func(p catalog.Part) bool { return p.Descending || !s.columns[p.Column].Type.Kind.IsInteger() }); i >= 0 {
		parts = parts[:i]
	}
	if ix.Clustered() || len(parts) == 0 || !s.within(parts, s.columns) {
		return nil
	}
	return parts
}

// onlyReads reports whether the statement neither changes a table's rows nor asks to lock them.
func (b *block) onlyReads(s *source) bool { return s.request.Intent <= isolation.Feed && !b.marked(s) }

func (b *block) marked(s *source) bool {
	return slices.ContainsFunc(b.marks, func(m exec.Mark) bool { return m.Row == &s.row })
}

func (b *block) explain(s *source, a Access, conditions []term) {
	a.Block, a.Nested, a.Alias, a.Filtered = b.number, b.outer != nil, s.alias, len(conditions) > 0 && a.Method != KeyUnique
	b.accesses = append(b.accesses, a)
}

// orderOf returns the order that sort keys ask for, or nil unless they are all plain columns.
func orderOf(keys []term, by []ast.Order, limited bool) *order {
	o := &order{limited: limited}
	for i, key := range keys {
		if key.column == nil {
			return nil
		}
		if by[i].NullsHigh && !key.column.NotNull { // an index has them lowest
			return nil
		}
		o.columns, o.descending = append(o.columns, key.column), append(o.descending, by[i].Descending)
	}
	if len(keys) == 0 {
		return nil
	}
	return o
}
