package plan

import (
	"slices"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/sql/exec"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

// scanTable builds the scan of a table along a path, with the conditions as its filter.
func (b *block) scanTable(s *source, p path, conditions []term, available sourceSet) (exec.Source, *exec.TableScan) {
	scan := b.newScan(s, p, conditions)
	access := Access{Method: p.method, Parts: len(p.limits), Candidates: p.candidates, Covering: scan.Request.Covering}
	access.Joined = slices.ContainsFunc(p.limits, func(r *restriction) bool { return r.needs != 0 })
	if p.method != WholeTable || p.ordered {
		access.Index, access.Method = p.index, max(p.method, WholeIndex)
	}
	scan.Request.Lookup = p.method == KeyUnique && !access.Joined && s.request.Intent < isolation.Update
	if p.instead != nil && !access.Joined && !access.Covering && b.outer == nil {
		scan.IfSmall, scan.IfLarge = !b.LateLocks, s.request.Intent == isolation.Read && !b.stopsEarly && scan.Request.Rebuild == nil
		if scan.IfSmall || scan.IfLarge {
			scan.Otherwise = b.newScan(s, *p.instead, conditions)
		}
	}
	if b.leading != nil && len(p.limits) > 0 && !p.unique && !p.ordered && p.inOrder != nil {
		scan.Leading, scan.Window = b.newScan(s, *p.inOrder, conditions), b.leading
	}
	rows := exec.Source(scan.Source)
	if p.method == WholeTable && s.request.Intent == isolation.Read && !slices.ContainsFunc(conditions, func(t term) bool { return t.Volatile }) {
		var arms []*exec.TableScan
		for _, arm := range s.arms(limitOf(conditions), available) {
			arms = append(arms, b.newScan(s, arm, []term{{Expr: expr.Expr{Eval: scan.Filter}, refs: s.columns}}))
			arms[len(arms)-1].Request.Reading = scan.Request.Reading
			if b.isLarge(s) && !slices.Contains(access.Merged, arm.index.Name) {
				access.Merged = append(access.Merged, arm.index.Name)
			}
		}
		if access.Merged != nil {
			rows = exec.Merge(scan, arms)
		}
	}
	s.index = p.index
	b.explain(s, access, conditions)
	return rows, scan
}

func (b *block) newScan(s *source, p path, conditions []term) *exec.TableScan {
	request := s.request
	request.Reading, conditions = b.reading(s, p, conditions)
	if len(p.limits) > 0 && p.index.Parts[0].Prefix == 0 {
		_, conditions = partition(conditions, func(t term) bool { return t.settled == s.columns[p.index.Parts[0].Column] })
	}
	scan := &exec.TableScan{Request: request, State: b.State, Table: s.table, Index: p.index, Filter: allOf(conditions), Slots: s.slots, Row: &s.row}
	for i, part := range s.table.KeyParts(p.index)[:len(p.limits)] {
		scan.Bounds = append(scan.Bounds, p.limits[i].bounds(exec.KeyPart{Table: s.table, Part: part}))
	}
	if at := p.nullsPart - 1; at >= 0 {
		if at == len(scan.Bounds) {
			scan.Bounds = append(scan.Bounds, exec.AllIf(expr.Constant(value.Bool(true), value.TypeBool).Eval))
		}
		scan.Bounds[at] = exec.KeyPart{Table: s.table, Part: s.table.KeyParts(p.index)[at]}.NullsHigh(scan.Bounds[at])
	}
	for _, c := range s.columns {
		if scan.Used = append(scan.Used, c.used); c.used {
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
