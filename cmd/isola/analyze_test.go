package main

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/isola/isola/schedule"
)

func analyzeWith(t *testing.T, stdin string, args ...string) (output string, code int) {
	t.Helper()
	var out strings.Builder
	code = run(t.Context(), append([]string{"analyze"}, args...), strings.NewReader(stdin), &out, &out)
	return out.String(), code
}

func TestAnalyzeOutput(t *testing.T) {
	const lostUpdate = "r1(X), r2(X), w1(X), w2(X)"
	for _, tc := range []struct {
		args []string
		code int
		want []string
	}{
		{[]string{lostUpdate}, 0, []string{"   2 │       │ r2(X)\n", "cycle T1 → T2 → T1", "Lost update            yes", "Wait-for graph: deadlock"}},
		{[]string{"r1(X), r2(Y), w1(X), r2(X), w2(X)"}, 0, []string{"Serial                 no", "1 edge,", "order: T1, T2", "undecided", "xl1(X) w1(X) ul1(X)"}},
		{[]string{"r1(A)", "r2(B)", "w1(B)", "w2(A)"}, 0, []string{"cycle T1 → T2 → T1", "Write skew             yes"}},
		{[]string{"r1(x) w2(X) a1 a2"}, 0, []string{"x and X are different items", "order: empty"}},
		{[]string{lostUpdate, "--format=dot"}, 0, []string{`"T2" -> "T1" [label="r2(X) → w1(X)"`}},
		{[]string{lostUpdate, "--format=mermaid", "--graph=wait-for"}, 0, []string{"Wait-for graph", `n0 ==>|"w1(X) waits"| n1`}},
		{[]string{"c1", "--format=svg", "--graph=wait-for"}, 0, []string{"no deadlock"}},
		{[]string{"r1(X) w2[X"}, exitBadInput, []string{"\n  r1(X) w2[X\n            ^"}},
		{[]string{"missing.txt"}, exitBadInput, []string{"open missing.txt"}},
		{[]string{"-"}, exitBadInput, []string{"no operations"}},
		{[]string{lostUpdate, "--format=png"}, exitBadInput, []string{"unknown format"}},
		{nil, exitBadInput, []string{"give a schedule"}},
	} {
		out, code := analyzeWith(t, "", tc.args...)
		for _, want := range tc.want {
			if code != tc.code || !strings.Contains(out, want) || strings.Contains(out, "\x1b") {
				t.Errorf("%q: exit %d, and no %q in\n%s", tc.args, code, want, out)
			}
		}
	}
}

func TestAnalyzeJSON(t *testing.T) {
	out, _ := analyzeWith(t, `w1(<"\>) r2(<"\>) w2(<"\>)`, "-", "--format", "json")
	var got map[string]any
	if err := json.Unmarshal([]byte(out), &got); err != nil {
		t.Fatal(err, out)
	}
	for key, want := range map[string]string{
		"serial": "true", "conflict_serializable": "true", "view_serializable": "true",
		"recoverable": "<nil>", "cascadeless": "false", "strict": "false", "edges_reduced": "false",
		"edges": `[map[conflicts:[map[ops:[w1(<"\>) r2(<"\>)] steps:[1 2]] map[ops:[w1(<"\>) w2(<"\>)] steps:[1 3]]] from:T1 to:T2]]`,
	} {
		if value, ok := got[key]; !ok || fmt.Sprint(value) != want {
			t.Errorf("%s is %v, want %s", key, value, want)
		}
	}
}

func TestAnalyzeFilesAsEditorsSaveThem(t *testing.T) {
	want, _ := analyzeWith(t, "", "c1 c2")
	for _, text := range []string{"\ufeff c1 \r\n\tc2\r\n", "\xff\xfec\x001\x00\r\x00\n\x00c\x002\x00"} {
		path := filepath.Join(t.TempDir(), "schedule")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		fromFile, _ := analyzeWith(t, "", path)
		if fromStdin, _ := analyzeWith(t, text, "-"); fromFile != want || fromStdin != want {
			t.Errorf("%q gave\n%s\nand\n%s", text, fromFile, fromStdin)
		}
	}
}

func TestAnalyzeRefusesTooMuch(t *testing.T) {
	if out, code := analyzeWith(t, strings.Repeat(" ", schedule.MaxBytes+1), "-"); code != exitBadInput || !strings.Contains(out, "too large") {
		t.Errorf("exit %d: %s", code, out)
	}
}

// scheduleShapes give the five operations of transaction i out of n. In lockstep, every transaction
// takes its first step before any takes its second.
var scheduleShapes = []struct {
	name     string
	lockstep bool
	ops      func(i, n int, rng *rand.Rand) string
}{
	{"hot item", false, func(i, _ int, _ *rand.Rand) string { return fmt.Sprintf("r#(x) w#(x) r#(y%d) w#(x) c#", i) }},
	{"hot upgrades", true, func(i, _ int, _ *rand.Rand) string { return fmt.Sprintf("r#(x) r#(y) w#(x) w#(z%d) c#", i/2) }},
	{"chain", false, func(i, _ int, _ *rand.Rand) string {
		return fmt.Sprintf("r#(x%d) w#(x%d) r#(y%[1]d) w#(y%[2]d) c#", i, i+1)
	}},
	{"ring", true, func(i, n int, _ *rand.Rand) string {
		return fmt.Sprintf("r#(x%d) r#(y%[1]d) w#(x%d) w#(y%[2]d) c#", i, (i+1)%n)
	}},
	{"many readers", true, func(i, _ int, _ *rand.Rand) string {
		if i%1000 == 0 {
			return "w#(a) w#(b) w#(c) w#(d) c#"
		}
		return "r#(a) r#(b) r#(c) r#(d) c#"
	}},
	{"blind writes", true, func(i, n int, _ *rand.Rand) string { return fmt.Sprintf("w#(x) w#(y) w#(x) w#(z%d) c#", i%(n/4)) }},
	{"no commits", false, func(_, n int, rng *rand.Rand) string { return randomOps(rng, n, 5) }},
	{"random with aborts", true, func(i, n int, rng *rand.Rand) string {
		return randomOps(rng, n/20, 4) + []string{"a#", "c#"}[min(i%10, 1)]
	}},
}

func randomOps(rng *rand.Rand, items, ops int) (text string) {
	for range ops {
		text += fmt.Sprintf("%c#(x%d) ", "rw"[rng.IntN(2)], rng.IntN(items))
	}
	return text
}

func eachScheduleShape(txns int, f func(name string, text []byte)) {
	for _, shape := range scheduleShapes {
		rng, rounds := rand.New(rand.NewPCG(1, 1)), make([][]byte, 5)
		for i := range txns {
			for round, op := range strings.Fields(strings.ReplaceAll(shape.ops(i, txns, rng), "#", fmt.Sprint(i+1))) {
				if !shape.lockstep {
					round = 0
				}
				rounds[round] = append(append(rounds[round], op...), '\n')
			}
		}
		f(shape.name, bytes.Join(rounds, nil))
	}
}

func TestAnalyzeLargeSchedules(t *testing.T) {
	const txns = 2000
	eachScheduleShape(txns, func(name string, text []byte) {
		for format, valid := range map[string]func([]byte) bool{
			"text":    func(out []byte) bool { return len(out) < 20_000 },
			"mermaid": func(out []byte) bool { return len(out) < 20_000 },
			"svg":     func(out []byte) bool { return len(out) < 100_000 && xml.Unmarshal(out, new(struct{})) == nil },
			"json":    func(out []byte) bool { return json.Valid(out) && bytes.Count(out, []byte(`"from"`)) <= 10*txns },
			"dot":     func(out []byte) bool { return bytes.Count(out, []byte("->")) <= 10*txns },
		} {
			out, code := analyzeWith(t, string(text), "-", "--format", format)
			if code != 0 || !strings.Contains(out, "reduced") || strings.Contains(out, "budget") || !valid([]byte(out)) {
				t.Errorf("%s as %s: exit %d, %d bytes:\n%.2000s", name, format, code, len(out), out)
			}
		}
	})
}

// BenchmarkAnalyze runs the whole command. Time is linear if ns/operation holds steady across sizes.
func BenchmarkAnalyze(b *testing.B) {
	for _, txns := range []int{50_000, 200_000} {
		eachScheduleShape(txns, func(name string, text []byte) {
			for _, format := range []string{"text", "json"} {
				b.Run(fmt.Sprintf("%d/%s/%s", 5*txns, name, format), func(b *testing.B) {
					for b.Loop() {
						if run(b.Context(), []string{"analyze", "-", "--format", format}, bytes.NewReader(text), io.Discard, os.Stderr) != 0 {
							b.FailNow()
						}
					}
					b.ReportMetric(float64(b.Elapsed())/float64(5*txns*b.N), "ns/operation")
				})
			}
		})
	}
}
