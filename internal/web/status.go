package web

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/isola/isola/internal/detect"
	"github.com/isola/isola/internal/inspect"
	"github.com/isola/isola/internal/session"
)

const maxTransactions = 200

// A status is a running server at one moment.
type status struct {
	Engine string
	// Open counts the transactions, of which the oldest are listed.
	Open         int
	Transactions []transaction
	Waits        figure
	Conflicts    []report
	Anomalies    []report
	Detecting    bool
	// Doubt, unless empty, says what the detector may have missed.
	Doubt string
}

type transaction struct {
	Session, User, Database, Level, State, Statement string
	Started                                          time.Time
	Locks, RowsChanged                               int
}

// A report is a conflict or an anomaly.
type report struct {
	Title, Detail, Cure string
	At                  time.Time `json:",omitzero"`
	Figure              figure
	Parties             []party
}

type party struct {
	Session    string
	Statements []string
}

// Dashboard returns a page that shows an instance as its superuser sees it, and can change nothing.
func Dashboard(in *session.Instance) http.Handler {
	mux, name := pages("dashboard.html"), inspect.Numbered("session")
	mux.HandleFunc("GET /api/status", func(w http.ResponseWriter, _ *http.Request) {
		open := transactions(in, name)
		s := status{
			Engine: in.Engine.Name, Open: len(open), Transactions: first(maxTransactions, open),
			Waits: waits(in, name), Conflicts: conflicts(in, name), Anomalies: anomalies(in),
		}
		if d := in.Detector(); d != nil {
			s.Detecting, s.Doubt = true, d.Incomplete()
		}
		send(w, s)
	})
	return mux
}

func transactions(in inspect.Source, name inspect.Namer) []transaction {
	all := mapped(in.Transactions(), func(t inspect.Transaction) transaction {
		if t.Statement == "" && len(t.Statements) > 0 {
			t.Statement = t.Statements[len(t.Statements)-1]
		}
		return transaction{name(t.Session), t.Account.User, t.Database, t.Level, string(t.State), cut(t.Statement, maxText), t.Started, t.Locks, t.RowsChanged}
	})
	slices.SortStableFunc(all, func(a, b transaction) int { return a.Started.Compare(b.Started) })
	return all
}

func waits(in inspect.Source, name inspect.Namer) figure {
	return waitFigure("Wait-for graph", mapped(in.LockWaits(), func(w inspect.Wait) inspect.Edge { return w.Edge }), name)
}

// conflicts come newest first.
func conflicts(in inspect.Source, name inspect.Namer) []report {
	all := slices.Clone(in.Conflicts())
	slices.Reverse(all)
	return mapped(first(maxReports, all), func(c inspect.Conflict) report {
		r := report{Title: capital(string(c.Kind)), Detail: fmt.Sprintf("%s got error %s", name(c.Victim.Session), c.Code), At: c.At, Parties: []party{}}
		r.Figure = waitFigure(r.Title, c.Edges, name)
		for _, e := range first(maxNodes, c.Edges) {
			for _, claim := range []inspect.Claim{e.Own, e.Other} {
				if who := name(claim.Session); claim.Statements != nil && !slices.ContainsFunc(r.Parties, func(p party) bool { return p.Session == who }) {
					r.Parties = append(r.Parties, party{who, claim.Statements})
				}
			}
		}
		return r
	})
}

// anomalies come newest first.
func anomalies(in *session.Instance) []report {
	var all []detect.Report
	if d := in.Detector(); d != nil {
		all = d.Anomalies()
	}
	slices.Reverse(all)
	return mapped(first(maxReports, all), func(a detect.Report) report {
		r := report{Title: capital(string(a.Kind)), Detail: a.Class, Cure: a.Cure}
		if r.Figure = dependencyFigure(r.Title, a.Graph); a.Count > 1 {
			r.Detail += fmt.Sprintf(", %d times", a.Count)
		}
		r.Parties = mapped(first(maxNodes, a.Transactions), func(t detect.Transaction) party {
			return party{t.Name, mapped(t.Statements, func(s detect.Statement) string { return cut(s.String(), maxText) })}
		})
		return r
	})
}

func capital(text string) string { return strings.ToUpper(text[:1]) + text[1:] }
