package schedule

import (
	"fmt"
	"strings"
	"testing"
)

// summary names what holds, and marks what is undecided.
func summary(r *Report) string {
	var words []string
	for _, f := range []struct {
		name string
		Finding
	}{
		{"serial", r.Serial}, {"conflict", r.ConflictSerializable.Finding}, {"view", r.ViewSerializable.Finding},
		{"recoverable", r.Recoverable}, {"cascadeless", r.Cascadeless}, {"strict", r.Strict},
		{"2PL", r.TwoPhase.Finding}, {"S2PL", r.StrictTwoPhase.Finding}, {"R2PL", r.RigorousTwoPhase.Finding},
		{"dirty", r.DirtyRead}, {"non-repeatable", r.NonRepeatableRead}, {"lost", r.LostUpdate},
		{"read-skew", r.ReadSkew}, {"write-skew", r.WriteSkew},
	} {
		if f.Verdict != No {
			words = append(words, f.name+map[Verdict]string{Undecided: "?"}[f.Verdict])
		}
	}
	return strings.Join(words, " ")
}

func TestVerdicts(t *testing.T) {
	for _, tc := range []struct{ why, text, want string }{
		{"serial", "r1(X) w1(X) c1 r2(X) c2", "serial conflict view recoverable cascadeless strict 2PL S2PL R2PL"},
		{"lost update", "r1(X) r2(X) w1(X) w2(X)", "recoverable cascadeless lost"},
		{"write skew", "r1(A) r2(B) w1(B) w2(A)", "recoverable cascadeless strict write-skew"},
		{"read skew", "r1(X) w2(X) w2(Y) c2 r1(Y) c1", "recoverable cascadeless strict read-skew"},
		{"non-repeatable read", "r1(X) w2(X) c2 r1(X) c1", "recoverable cascadeless strict non-repeatable"},
		{"blind writes", "r1(X) w2(X) w1(X) w3(X)", "view recoverable cascadeless lost"},
		{"a write that is later hidden", "w1(X) r2(X) w1(X) c1 c2", "recoverable dirty"},
		{"an abort breaks the cycle", "r1(X) r2(X) w1(X) w2(X) a2 c1", "conflict view recoverable cascadeless"},
		{"an abort uncovers an older write", "w1(X) w2(X) a2 r3(X) c3 c1", "conflict view 2PL dirty"},
		{"a running reader", "w1(X) r2(X) a1", "conflict view recoverable? 2PL dirty"},
		{"a reader that has committed", "w1(X) r2(X) c2", "serial conflict view 2PL dirty"},
		{"a lock taken early", "r1(X) w2(X) c2 r1(Y) c1", "conflict view recoverable cascadeless strict 2PL S2PL"},
		{"a downgrade", "w1(X) r2(X) r1(X) c1 c2", "conflict view recoverable 2PL dirty"},
		{"no room for a lock point", "r1(X) w2(X) c2 w3(Y) c3 w1(Y) c1", "conflict view recoverable cascadeless strict"},
	} {
		if got := summary(mustParse(t, tc.text).Analyze()); got != tc.want {
			t.Errorf("%s, %s:\n got %s\nwant %s", tc.why, tc.text, got, tc.want)
		}
	}
}

func TestDeadlocks(t *testing.T) {
	for text, want := range map[string]string{ // under basic, strict and rigorous locking
		"r1(X) r2(X) w1(X) w2(X)":                "[[T1 T2] [T1 T2] [T1 T2]]",
		"w1(X) w2(Y) w3(Z) w1(Z) w2(X) w3(Y)":    "[[T1 T3 T2] [T1 T3 T2] [T1 T3 T2]]",
		"r1(X) w2(X) r1(X) c1 c2":                "[[] [] []]",
		"w1(X) w2(Y) w2(X) w3(Z) w3(Y) c1 w2(Z)": "[[T2 T3] [T2 T3] [T2 T3]]",
		"w1(X) w2(X) w2(Y) w3(Y) w3(X) c1":       "[[] [T2 T3] [T2 T3]]",
		"r1(X) w2(X) w2(Y) w3(Y) w3(X)":          "[[] [] [T2 T3]]",
	} {
		r := mustParse(t, text).Analyze()
		cycles := make([][]Txn, 3)
		for i, l := range []Locking{r.TwoPhase, r.StrictTwoPhase, r.RigorousTwoPhase} {
			if l.Deadlock != nil {
				cycles[i] = l.Deadlock.Cycle
			}
		}
		if got := fmt.Sprint(cycles); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestSpentBudgetsAreOwnedUpTo(t *testing.T) {
	l := defaultLimits
	l.viewWork, l.skewWork, l.cycleWork = 0, 0, 0
	for _, tc := range []struct {
		text string
		sure func(*Report) bool
	}{
		{"w1(X) w1(Y) r2(Y) w2(Z) r3(Z) r3(X) w2(X) w4(X)", func(r *Report) bool { return r.ViewSerializable.Verdict != Undecided }},
		{"r1(A) r2(B) w1(B) w2(A)", func(r *Report) bool { return r.WriteSkew.Verdict != Undecided }},
		{"r1(A) r2(B) r3(C) w2(A) w3(B) w1(C) r4(D) r5(E) r6(F) w5(D) w6(E) w4(F)", func(r *Report) bool { return r.ConflictSerializable.Shortest }},
	} {
		if s := mustParse(t, tc.text); tc.sure(s.analyze(l)) || !tc.sure(s.Analyze()) {
			t.Errorf("%s: the budget makes no difference", tc.text)
		}
	}
}

// The reduced graph of these writes has only the cycle through every transaction.
func TestShortestCycleOfReducedGraph(t *testing.T) {
	var text strings.Builder
	for i := range 500 {
		fmt.Fprintf(&text, "w%d(X) ", i)
	}
	r := mustParse(t, text.String()+"w0(X)").Analyze()
	if c := r.ConflictSerializable; len(c.Cycle) != 2 || !c.Shortest || len(r.Precedence.Edges) != 500 || r.ViewSerializable.Verdict != Yes {
		t.Errorf("got %+v, %d edges, view %v", c, len(r.Precedence.Edges), r.ViewSerializable.Verdict)
	}
}
