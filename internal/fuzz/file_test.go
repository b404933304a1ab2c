package fuzz

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/isola/isola/internal/lab"
	"github.com/isola/isola/internal/schedulefmt"
	"github.com/isola/isola/schedule"
)

// FuzzSchedules holds a schedule to its plain spelling, and its verdicts to the theorems.
func FuzzSchedules(f *testing.F) {
	f.Add("S: r_{1}(X, 5); T2:W[y] → c₁ # done\na2")
	f.Add("r1(x) r2(y) w1(y) w2(x) w3(x) c1 c2 c3")
	f.Fuzz(func(t *testing.T, text string) {
		s, err := schedule.Parse(text)
		if err != nil {
			return
		}
		if again, err := schedule.Parse(spell(s)); err != nil || spell(again) != spell(s) {
			t.Fatalf("%q does not read back: %v", spell(s), err)
		}
		r := s.Analyze()
		for i, implication := range [][2]schedule.Verdict{
			{r.Serial.Verdict, r.ConflictSerializable.Verdict}, {r.TwoPhase.Verdict, r.ConflictSerializable.Verdict},
			{r.ConflictSerializable.Verdict, r.ViewSerializable.Verdict}, {r.Strict.Verdict, r.Cascadeless.Verdict},
			{r.Cascadeless.Verdict, r.Recoverable.Verdict}, {r.RigorousTwoPhase.Verdict, r.StrictTwoPhase.Verdict},
			{r.StrictTwoPhase.Verdict, r.TwoPhase.Verdict}, {r.StrictTwoPhase.Verdict, r.Strict.Verdict},
		} {
			if implication == [2]schedule.Verdict{schedule.Yes, schedule.No} {
				t.Errorf("%s breaks implication %d", spell(s), i)
			}
		}
		for _, name := range []string{"text", "json", "dot", "mermaid"} {
			format, err := schedulefmt.Named(name, false)
			must(t, err)
			var out bytes.Buffer
			if must(t, format(schedulefmt.Analysis{Schedule: s, Report: r}, &out)); name == "json" && !json.Valid(out.Bytes()) {
				t.Errorf("%s is not JSON", &out)
			}
		}
	})
}

func spell(s *schedule.Schedule) string {
	var ops []string
	for i := range s.Len() {
		ops = append(ops, s.Op(i).String())
	}
	return strings.Join(ops, " ")
}

// FuzzScenarioFiles checks that saving a .txn file, as recording does, changes none of its steps.
func FuzzScenarioFiles(f *testing.F) {
	f.Add("# a race\r\nT1: BEGIN;\r\n  > ok\r\n\r\nT2: UPDATE t\r\n    SET n = 1\r\n  > waits\r\nT1: COMMIT\r\n  > ok\r\n  > T2 resumes: affected 1\r\n")
	f.Add("a: SELECT 1 AS n\n  > rows (1)\na: \\if :n > 0\na: \\wait 1s\na: \\else\na: \\endif\n# end")
	f.Fuzz(func(t *testing.T, text string) {
		s, err := lab.Parse(text)
		if err != nil {
			return
		}
		saved, err := lab.Parse(s.String())
		if err != nil || !slices.EqualFunc(s.Steps, saved.Steps, func(a, b lab.Step) bool {
			return a.Session == b.Session && a.Statement == b.Statement && slices.Equal(a.Recorded, b.Recorded)
		}) {
			t.Errorf("%q is saved as %q: %v", text, s, err)
		}
	})
}
