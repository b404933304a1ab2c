package lab

import (
	"context"
	"slices"
	"strings"
)

// A probe is an interleaving that shows an anomaly if the database lets it through. Each starts
// from the rows (1, 10) and (2, 20).
type probe struct {
	// script has one step a line. Its sessions are in transactions, except the one named after.
	script string
	// shows is what the script's reads, in turn, return when the anomaly happens. A write counts as
	// a read of the number of rows that it changed if it is marked with "?".
	shows string
}

// An Anomaly is one that the matrix measures.
type Anomaly struct {
	Name, Meaning string
	probe
	// inWrites, unless empty, shows it through a write's condition where plain reads are safe.
	inWrites probe
}

var (
	abortedRead = probe{`
		T1: UPDATE t SET n = 11 WHERE id = 1
		T2: SELECT n FROM t WHERE id = 1
		T1: ROLLBACK
		T2: COMMIT`, "11"}
	changedRow = probe{`
		T1: SELECT n FROM t WHERE id = 1
		T2: UPDATE t SET n = 11 WHERE id = 1
		T2: COMMIT
		T1: SELECT n FROM t WHERE id = 1
		T1: COMMIT`, "10 11"}
	phantom = probe{`
		T1: SELECT COUNT(*) FROM t WHERE n > 25
		T2: INSERT INTO t VALUES (3, 30)
		T2: COMMIT
		T1: SELECT COUNT(*) FROM t WHERE n > 25
		T1: COMMIT`, "0 1"}
)

// Phenomena are the SQL standard's three, which it forbids from READ COMMITTED, REPEATABLE READ and
// SERIALIZABLE on.
var Phenomena = []Anomaly{{Name: "dirty read", probe: abortedRead}, {Name: "non-repeatable read", probe: changedRow}, {Name: "phantom", probe: phantom}}

// Anomalies are Adya's, and those that are commonly told apart within them.
var Anomalies = []Anomaly{
	{Name: "G0", Meaning: "two transactions' writes interleave", probe: probe{`
		T1: UPDATE t SET n = 11 WHERE id = 1
		T2: UPDATE t SET n = 12 WHERE id = 1
		T2: UPDATE t SET n = 22 WHERE id = 2
		T1: UPDATE t SET n = 21 WHERE id = 2
		T1: COMMIT
		T2: COMMIT
		after: SELECT SUM(n) % 2 FROM t`, "1"}},
	{Name: "G1a", Meaning: "a read of a change that is rolled back", probe: abortedRead},
	{Name: "G1b", Meaning: "a read of a value that its writer then replaces", probe: probe{`
		T1: UPDATE t SET n = 11 WHERE id = 1
		T2: SELECT n FROM t WHERE id = 1
		T1: UPDATE t SET n = 12 WHERE id = 1
		T1: COMMIT
		T2: COMMIT`, "11"}},
	{Name: "G1c", Meaning: "two transactions read each other's changes", probe: probe{`
		T1: UPDATE t SET n = 11 WHERE id = 1
		T2: UPDATE t SET n = 22 WHERE id = 2
		T1: SELECT n FROM t WHERE id = 2
		T2: SELECT n FROM t WHERE id = 1
		T1: COMMIT
		T2: COMMIT`, "22 11"}},
	{Name: "OTV", Meaning: "one change of a transaction is seen, and then another is not", probe: probe{`
		T1: UPDATE t SET n = 11 WHERE id = 1
		T2: SELECT n FROM t WHERE id = 1
		T2: SELECT n FROM t WHERE id = 2
		T1: UPDATE t SET n = 21 WHERE id = 2
		T1: COMMIT
		T2: COMMIT`, "11 20"}},
	{Name: "PMP", Meaning: "a condition matches other rows the second time", probe: phantom, inWrites: probe{`
		T1: SELECT COUNT(*) FROM t WHERE n > 25
		T2: INSERT INTO t VALUES (3, 30)
		T2: COMMIT
		T1: ?DELETE FROM t WHERE n > 25
		T1: COMMIT`, "0 1"}},
	{Name: "lost update", Meaning: "two transactions write a row from the same old value", probe: probe{`
		T1: SELECT n FROM t WHERE id = 1
		T2: SELECT n FROM t WHERE id = 1
		T1: UPDATE t SET n = 11 WHERE id = 1
		T2: UPDATE t SET n = 12 WHERE id = 1
		T1: COMMIT
		T2: COMMIT`, "10 10"}},
	{Name: "read skew", Meaning: "one row is read before a commit, and another after it", probe: probe{`
		T1: SELECT n FROM t WHERE id = 1
		T2: UPDATE t SET n = n + 1
		T2: COMMIT
		T1: SELECT n FROM t WHERE id = 2
		T1: COMMIT`, "10 21"}, inWrites: probe{`
		T1: SELECT n FROM t WHERE id = 1
		T2: UPDATE t SET n = n + 1
		T2: COMMIT
		T1: ?DELETE FROM t WHERE id = 2 AND n = 21
		T1: COMMIT`, "10 1"}},
	{Name: "write skew", Meaning: "each of two transactions changes a row that the other has read", probe: probe{`
		T1: SELECT n FROM t WHERE id = 2
		T2: SELECT n FROM t WHERE id = 1
		T1: UPDATE t SET n = 11 WHERE id = 1
		T2: UPDATE t SET n = 22 WHERE id = 2
		T1: COMMIT
		T2: COMMIT`, "20 10"}},
	{Name: "G2", Meaning: "each of two transactions inserts a row that the other's condition matches", probe: probe{`
		T1: SELECT COUNT(*) FROM t WHERE n > 25
		T2: SELECT COUNT(*) FROM t WHERE n > 25
		T1: INSERT INTO t VALUES (3, 30)
		T2: INSERT INTO t VALUES (4, 40)
		T1: COMMIT
		T2: COMMIT`, "0 0"}},
}

// happens plays the probe, holding back the steps of a session while it waits. An anomaly has
// happened only if no statement failed.
func (p probe) happens(ctx context.Context, stage Stage, opening []string) (bool, error) {
	scenario, err := Parse(p.script)
	if err != nil {
		return false, err
	}
	var steps []Step
	for _, session := range []string{"T1", "T2"} {
		for _, statement := range opening {
			steps = append(steps, Step{Session: session, Statement: statement})
		}
	}
	run := &probeRun{stage: stage, left: append(steps, scenario.Steps...), waiting: map[string]Step{}, seen: map[int]string{}}
	for len(run.left)+len(run.waiting) > 0 {
		if err := run.step(ctx); err != nil {
			return false, err
		}
	}
	var seen []string
	for _, step := range scenario.Steps {
		if text, ok := run.seen[step.Line]; ok {
			seen = append(seen, text)
		}
	}
	return !run.failed && strings.Join(seen, " ") == p.shows, nil
}

type probeRun struct {
	stage   Stage
	left    []Step
	waiting map[string]Step
	seen    map[int]string // by line
	failed  bool
}

// next takes the first step whose session is free; the last word waits for everyone.
func (r *probeRun) next() Step {
	for i, step := range r.left {
		if _, busy := r.waiting[step.Session]; !busy && (step.Session != "after" || i+len(r.waiting) == 0) {
			r.left = slices.Delete(r.left, i, i+1)
			r.waiting[step.Session] = step
			return Step{Session: step.Session, Statement: strings.TrimPrefix(step.Statement, "?")}
		}
	}
	if _, busy := r.waiting["T1"]; busy {
		return Step{Session: "T1", Statement: Wait}
	}
	return Step{Session: "T2", Statement: Wait}
}

func (r *probeRun) step(ctx context.Context) error {
	turn, err := r.stage.Play(ctx, r.next())
	for _, o := range append(turn.Resumed, turn.Own) {
		step := r.waiting[o.Session]
		if o.Waiting {
			continue
		}
		switch delete(r.waiting, o.Session); {
		case o.Err != nil || o.RolledBack:
			// Its transaction is over, and must not hold up the other.
			r.failed, r.left = true, slices.DeleteFunc(r.left, func(s Step) bool { return s.Session == o.Session })
			r.left = slices.Insert(r.left, 0, Step{Session: o.Session, Statement: Disconnect})
		case len(o.Rows) > 0:
			r.seen[step.Line] = o.Rows[0][0]
		case strings.HasPrefix(step.Statement, "?"):
			r.seen[step.Line] = strings.TrimPrefix(o.String(), "affected ")
		}
	}
	return err
}
