package session

import (
	"sync"

	"github.com/isola/isola/internal/detect"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

// Detector returns the instance's detector, or nil if it was opened without one.
func (in *Instance) Detector() *detect.Detector { return in.detector }

// SetSource tells the detector about the session's statements from now on.
func (s *Session) SetSource(source detect.Source) { s.source = source }

// startWatching comes before the session's first transaction and its first plan.
func (s *Session) startWatching() {
	if in := s.instance; in.detector != nil {
		s.watcher = &detect.Watcher{Detector: in.detector, Session: s.ID(), Cures: &in.Engine.Cures}
		s.state.Apart = sync.OnceValues(in.languageApart)
	}
}

// languageApart returns the language and the state of a session that nobody is connected to.
func (in *Instance) languageApart() (expr.Language, *expr.State) {
	s := &Session{instance: in, login: Login{Owner: true}, loggedIn: in.Engine.superuser(), client: &isolation.Client{}}
	s.state.Interrupted = s.interrupted
	s.begin()
	return in.Engine.Dialect.Attach(host{s}), &s.state
}

// watched returns a new transaction as the session is to use it.
func (s *Session) watched(txn isolation.Txn, level isolation.Level) isolation.Txn {
	if s.watcher == nil {
		return txn
	}
	return s.watcher.Watch(txn, level)
}

// traceOf returns the unit of work that a statement's comments name.
func (s *Session) traceOf(text string) string {
	if s.watcher == nil {
		return ""
	}
	return detect.UnitOf(text)
}

// watch shows the detector the statement that is about to run. A text has its values written in it.
func (s *Session) watch(st *Statement, shown string, params []value.Value) {
	w := s.watcher
	if w == nil {
		return
	}
	if w.Source, w.SQL, w.Arguments = s.source, shown, nil; w.Source.Unit == "" {
		w.Source.Unit = st.trace
	}
	if st.shown != "" {
		w.Arguments = params
	}
}

func init() {
	ownViews["anomalies"] = ownView{
		columns:    "kind class database_name pattern #occurrences #allowed cure report",
		restricted: true,
		rows: func(s *Session, add func(...any)) {
			if s.instance.detector == nil {
				return
			}
			for _, r := range s.instance.detector.Reports() {
				allowed := 0
				if r.Allowed {
					allowed = 1
				}
				add(string(r.Kind), r.Class, r.Database, r.Pattern, r.Count, allowed, r.Cure, r.String())
			}
		},
	}
}
