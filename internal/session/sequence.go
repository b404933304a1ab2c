package session

import (
	"slices"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/sqlerr"
)

// openSequence returns a sequence, locked until the transaction ends. A function that is to move
// it gives its own name.
func (s *Session) openSequence(name catalog.Name, mover string, oneOf catalog.Privileges) (*catalog.Table, error) {
	name, err := s.qualify(name, s.info.Database)
	if err != nil {
		return nil, err
	}
	t := s.temporary[name]
	if t == nil {
		if err := s.used.Lock(resourceOf(name), isolation.UseToWrite, s.objectTimeout(nil)); err != nil {
			return nil, err
		}
		if t = s.catalog().Table(name); t != nil && t.Sequence != nil && !s.state.DrawsIdentity {
			if err := s.requireOneOfRole(name, oneOf); err != nil {
				return nil, err
			}
		}
	}
	switch {
	case t == nil:
		return nil, sqlerr.UnknownTable.New(name.Database, name.Table)
	case t.Sequence == nil:
		return nil, sqlerr.NotASequence.New(name.Table)
	case mover == "" || t.Temporary:
	case s.current.ReadOnly:
		return nil, sqlerr.ReadOnlyCommand.New(mover)
	default:
		s.engage()
		s.schema.moved = true
	}
	return t, nil
}

func (s *Session) noteValue(t *catalog.Table, n int64) {
	if s.schema.current == nil {
		s.schema.current = map[uint64]int64{}
	}
	s.schema.current[t.Number()] = n
}

func (s *Session) forgetSequences() { s.schema.current, s.schema.last = nil, nil }

func (h host) NextValue(name catalog.Name) (n int64, err error) {
	t, err := h.openSequence(name, "nextval()", catalog.Usage|catalog.Update)
	if err != nil {
		return 0, err
	}
	counter, err := t.Indexes[0].Data.Counter()
	if err != nil {
		return 0, err
	}
	q, ok := t.Sequence, false
	counter.Move(func(position uint64) uint64 {
		if n, ok = q.At(position); ok {
			return q.After(n)
		}
		return position
	})
	switch {
	case ok:
		h.noteValue(t, n)
		h.schema.last = t
		return n, nil
	case q.Increment > 0:
		return 0, sqlerr.SequenceSpent.New(name.Table, "maximum", q.Greatest)
	}
	return 0, sqlerr.SequenceSpent.New(name.Table, "minimum", q.Least)
}

func (h host) CurrentValue(name catalog.Name) (int64, error) {
	t, err := h.openSequence(name, "", catalog.Usage|catalog.Select)
	if err != nil {
		return 0, err
	}
	n, drawn := h.schema.current[t.Number()]
	if !drawn {
		return 0, sqlerr.NoCurrentValue.New(name.Table)
	}
	return n, nil
}

func (h host) SetValue(name catalog.Name, n int64, called bool) error {
	t, err := h.openSequence(name, "setval()", catalog.Update)
	if err != nil {
		return err
	}
	q := t.Sequence
	if !q.Holds(n) {
		return sqlerr.OutsideSequence.New(n, name.Table, q.Least, q.Greatest)
	}
	counter, err := t.Indexes[0].Data.Counter()
	if err != nil {
		return err
	}
	position := q.Position(n)
	if called {
		position = q.After(n)
		h.noteValue(t, n)
	}
	counter.Move(func(uint64) uint64 { return position })
	return nil
}

func (h host) LastValue() (int64, error) {
	last := h.schema.last
	same := func(t *catalog.Table) bool { return t != nil && t.Number() == last.Number() }
	if last == nil || !same(h.temporary[last.Name]) && !slices.ContainsFunc(h.catalog().Tables(last.Name.Database), same) {
		return 0, sqlerr.NoLastValue
	}
	return h.schema.current[last.Number()], h.requireOneOfRole(last.Name, catalog.Usage|catalog.Select)
}
