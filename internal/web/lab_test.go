package web

import (
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/isola/isola/internal/detect"
	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/lab"
	"github.com/isola/isola/internal/session"
)

const items = "setup: CREATE TABLE t (id INT PRIMARY KEY, n INT)\nsetup: INSERT INTO t VALUES (10, 1), (20, 2)\n"

func newLaboratory(t *testing.T) laboratory {
	t.Helper()
	targets, err := lab.Targets(t.Context(), engine.All, nil, false)
	must(t, err)
	return laboratory{targets}
}

func (l laboratory) playAll(t *testing.T, text string, target int) performance {
	t.Helper()
	p, err := l.play(t.Context(), playRequest{document{Text: text, Target: target}, maxSteps})
	must(t, err)
	return p
}

// An exported file must give its own outcomes with no flag, and come back as it went.
func TestPresetsExportFromEveryTarget(t *testing.T) {
	l := newLaboratory(t)
	m, err := l.menu(t.Context())
	must(t, err)
	for _, preset := range m.Presets {
		for place, target := range l.targets {
			p := l.playAll(t, preset.Text, place)
			back, err := l.read(t.Context(), upload{"x.txn", []byte(p.File)})
			if must(t, err); back.Target != place || l.playAll(t, back.Text, place).File != p.File {
				t.Fatalf("%s on %s came back on %s as\n%s", preset.Name, target, l.targets[back.Target], back.Text)
			}
			if p.Stopped != "" {
				if place == preset.Target {
					t.Errorf("%s: %s", preset.Name, p.Stopped)
				}
				continue
			}
			s, err := lab.Parse(p.File)
			must(t, err)
			turns, err := s.PlayAt(t.Context(), lab.LocalVenue{Options: session.Options{Engine: s.Defaults.Engine, Detect: &detect.Options{}}}, s.Defaults.Level)
			if difference := s.Compare(turns); err != nil || difference != "" {
				t.Errorf("%s on %s: %v %s", preset.Name, target, err, difference)
			}
		}
	}
}

// The versions that a session is said to see must be the rows that its next query gets.
func TestSeenVersionsAreWhatAQueryReturns(t *testing.T) {
	l := newLaboratory(t)
	const others = "T2: BEGIN\nT2: UPDATE t SET n = 5 WHERE id = 10\nT2: DELETE FROM t WHERE id = 20\nT2: INSERT INTO t VALUES (30, 3)\n"
	const reader = "T1: BEGIN\nT1: SELECT * FROM t WHERE id = 0\n"
	for place, target := range l.targets {
		checked := 0
		for _, middle := range []string{"", others, others + "T2: COMMIT\n", others + "T2: COMMIT\nT1: INSERT INTO t VALUES (40, 4)\n"} {
			text := items + reader + middle
			query := l.playAll(t, text+"T1: SELECT * FROM t ORDER BY id\n", place)
			got := query.Steps[len(query.Steps)-1].Outcomes
			if len(got) == 0 || got[0].Kind != "ok" || got[0].Session != "T1" {
				continue // it waits or fails there
			}
			var seen []string
			for _, row := range l.playAll(t, text, place).Scene.Tables[0].Rows {
				for _, v := range row {
					if slices.Contains(v.SeenBy, "T1") && len(v.Values) > 0 {
						seen = append(seen, "("+strings.Join(v.Values, ", ")+")")
					}
				}
			}
			if checked++; strings.Join(seen, " ") != got[0].Text {
				t.Errorf("%s after\n%sshows %s, but a query gets %s", target, middle, seen, got[0].Text)
			}
		}
		if checked == 0 {
			t.Errorf("nothing was checked on %s", target)
		}
	}
}

func TestLocksLieOnTheirKeysAndGaps(t *testing.T) {
	const text = "# isola run --level repeatable-read\n" + items +
		"T1: BEGIN\nT1: SELECT * FROM t WHERE id > 15 FOR UPDATE\nT2: BEGIN\nT2: DELETE FROM t WHERE id = 10\nT2: INSERT INTO t VALUES (12, 0)\n"
	l := newLaboratory(t)
	d, err := l.read(t.Context(), upload{"x.txn", []byte(text)})
	must(t, err)
	got := mapped(l.playAll(t, d.Text, d.Target).Scene.Tracks[0].Locks, func(l heldLock) string { return fmt.Sprint(l.Session, " ", l.From, l.To, l.Waiting) })
	if slices.Sort(got); !slices.Equal(got, []string{"T1 2 3 false", "T1 4 4 false", "T2 1 1 false", "T2 2 2 true"}) {
		t.Errorf("got %q", got)
	}
}

func TestAWaitingSessionHoldsBackItsSteps(t *testing.T) {
	const text = items + "T1: BEGIN\nT1: DELETE FROM t\nT2: DELETE FROM t\nT2: SELECT 2\n"
	l := newLaboratory(t)
	if p := l.playAll(t, text, 1); p.Played != 5 || !strings.Contains(p.Stopped, "T2 is still waiting") {
		t.Errorf("played %d: %q", p.Played, p.Stopped)
	}
	p := l.playAll(t, text+"T1: COMMIT\n", 1)
	if got := mapped(p.Steps[5:], func(s step) string { return s.SQL }); p.Stopped != "" || !slices.Equal(got, []string{"COMMIT", "SELECT 2"}) {
		t.Errorf("got %q, %q", got, p.Stopped)
	}
}

func TestARefusedCommitIsOneConflict(t *testing.T) {
	l := newLaboratory(t)
	d, err := l.read(t.Context(), upload{"x.txn", []byte("# isola run --engine postgres --level serializable\n" + items +
		"T1: BEGIN; SELECT * FROM t\nT2: BEGIN; SELECT * FROM t\nT1: DELETE FROM t WHERE id = 10\nT2: DELETE FROM t WHERE id = 20\nT1: COMMIT\nT2: COMMIT\n")})
	must(t, err)
	if got := l.playAll(t, d.Text, d.Target).Scene.Conflicts; len(got) != 1 || got[0].Detail != "T2 got error 40001" {
		t.Errorf("got %+v", got)
	}
}

func TestLimits(t *testing.T) {
	l := newLaboratory(t)
	handler := answer(make(bench, 1), 200*time.Millisecond, l.play)
	endless := items + "T1: SELECT COUNT(*) FROM t" + strings.Repeat(" CROSS JOIN (SELECT 1 UNION SELECT 2 UNION SELECT 3) x%d", 30)
	for i := range 30 {
		endless = strings.Replace(endless, "%d", fmt.Sprint(i), 1)
	}
	for _, tc := range []struct {
		document
		want string
	}{
		{document{Text: endless}, "stopped at the lab's limit of 200ms"},
		{document{Text: strings.Repeat("#", int(maxRequest))}, errTooLarge.Error()},
		{document{Text: strings.Repeat("T1: SELECT 1\n", maxSteps+1)}, "at most 500 steps"},
		{document{Text: items, Target: -1}, "no target"},
		{document{Text: "T1: BEGIN\nCOMMIT"}, "line 2"},
		{document{Text: "# isola run --engine oracle\nT1: BEGIN"}, "oracle"},
	} {
		body, err := json.Marshal(tc.document)
		must(t, err)
		w := httptest.NewRecorder()
		if handler(w, httptest.NewRequestWithContext(t.Context(), "POST", "/", strings.NewReader(string(body)))); !strings.Contains(w.Body.String(), tc.want) {
			t.Errorf("got %.300s, want %s", w.Body, tc.want)
		}
	}
}
