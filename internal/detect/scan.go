package detect

import (
	"errors"
	"strings"

	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/mvcc"
)

func (o *observer) addRead(r *read) {
	weight := 1 + len(r.met)/4
	if r.Held != nil {
		weight += r.Held() / 2
	}
	o.record(r.index, weight, func(t *txn, s *statement) {
		r.txn, r.statement = t, s
		t.reads, t.dirty = append(t.reads, r), t.dirty || r.sight == isolation.OfUncommitted
	})
}

// glance records a read of the latest committed rows that took no time.
func (o *observer) glance(r read, ix *isolation.Index, span mvcc.Range) {
	r.index, r.span, r.sight, r.start = ix, span, isolation.OfCommitted, o.now()
	r.end = r.start
	o.addRead(&r)
}

func only(key string) mvcc.Range { return mvcc.Range{Low: strings.Clone(key), High: mvcc.After(key)} }

// keyCheck is how a constraint reads: it asks only whether its span has a row.
var keyCheck = read{Reading: &isolation.Reading{Tested: isolation.AllColumns}}

func (o *observer) checkUnique(ix *isolation.Index, unique string, collided bool) {
	r := keyCheck
	r.collided = collided
	o.glance(r, ix, isolation.Equal(unique, true).Range)
}

// frozen returns a reading's filter, or nil. If it cannot be had, it is unsure of every row.
func frozen(r *isolation.Reading) isolation.Filter {
	if r.Freeze == nil {
		return nil
	}
	filter, err := r.Freeze()
	if err != nil {
		return func(string) (bool, error) { return false, err }
	}
	return filter
}

func (o *observer) Consult(ix *isolation.Index, key string, r *isolation.Reading) {
	if r.Used|r.Tested != 0 {
		o.glance(read{Reading: r, filter: frozen(r), unique: true}, ix, only(key))
	}
}

func (o *observer) Scan(s *isolation.Scan, span isolation.Span) error {
	if s.Reading == nil { // it fetches a row that the statement has read already
		return o.Txn.Scan(s, span)
	}
	r := &read{Reading: s.Reading, filter: frozen(s.Reading), index: s.Index, span: span.Range, unique: span.Unique, start: o.now()}
	if r.SkipLocked {
		return o.scanSkipping(s, span, r)
	}
	d := o.watcher.Detector
	if r.sight, r.view = o.Sight(s); r.sight == isolation.OfUncommitted {
		d.dirtyReads.Store(true)
	}
	var last isolation.Row
	var met []sighting
	err := o.scanMeeting(s, span, func(row isolation.Row, _ bool) {
		if last = row; r.sight == isolation.OfCommitted || r.sight == isolation.OfUncommitted {
			met = append(met, sighting{row, o.now()})
		}
	})
	if r.end = o.now(); r.sight == isolation.OfUncommitted || len(met) > 0 && d.lastClosing.Load() > r.start {
		r.met = make(map[string]sighting, len(met))
		for _, m := range met {
			m.Row = isolation.Row{Key: strings.Clone(m.Key), Value: strings.Clone(m.Value)}
			r.met[m.Key] = m
		}
	}
	if errors.Is(err, isolation.ErrStop) && (s.Narrower == nil || r.sight == isolation.OfSnapshot) {
		if key := keyIn(s.Index, last.Key, last.Value); s.Reverse {
			r.span.Low = strings.Clone(key)
		} else {
			r.span.High = mvcc.After(key)
		}
	}
	o.addRead(r)
	return err
}

// scanMeeting runs a scan, and shows meet each whole row that it tests.
func (o *observer) scanMeeting(s *isolation.Scan, span isolation.Span, meet func(row isolation.Row, matched bool)) error {
	match, matchIndexed := s.Match, s.MatchIndexed
	defer func() { s.Match, s.MatchIndexed = match, matchIndexed }()
	s.Rebuild, s.Match = nil, func(row isolation.Row) (bool, error) {
		matched, err := match(row)
		meet(row, matched)
		return matched, err
	}
	if matchIndexed != nil {
		s.MatchIndexed = func(row isolation.Row) (bool, error) {
			meet(row, false)
			return matchIndexed(row)
		}
	}
	return o.Txn.Scan(s, span)
}

// scanSkipping records only the rows that SKIP LOCKED gets, since it asks for any and not for all.
func (o *observer) scanSkipping(s *isolation.Scan, span isolation.Span, r *read) error {
	if r.Locks {
		if o.skipping == nil {
			o.skipping = map[*mvcc.Index]read{}
		}
		o.skipping[s.Index.Rows.Data] = *r
		return o.Txn.Scan(s, span)
	}
	return o.scanMeeting(s, span, func(row isolation.Row, matched bool) {
		if matched {
			o.glance(*r, s.Index.Rows, only(row.Key))
		}
	})
}

func (o *observer) CheckKey(s *isolation.Scan, span isolation.Span) error {
	err := o.Txn.CheckKey(s, span)
	if s.Reading != nil {
		o.glance(read{Reading: s.Reading, filter: frozen(s.Reading)}, s.Index, span.Range)
	} else if span.Exact {
		o.glance(keyCheck, s.Index, span.Range)
	}
	return err
}
