package schedule

import (
	"errors"
	"strings"
	"testing"
)

func mustParse(t *testing.T, text string) *Schedule {
	t.Helper()
	s, err := Parse(text)
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return s
}

func canonical(s *Schedule) string {
	words := make([]string, s.Len())
	for step := range words {
		words[step] = s.Op(step).String()
	}
	return strings.Join(words, " ")
}

func TestNotations(t *testing.T) {
	for _, text := range []string{
		"r1(X), w12(X), c1, a12",
		"R1[X]; W12[X]; C1; A12;",
		"r_1(X) w_{12}(X) c_1 a_12",
		"r₁(X) w₁₂(X) c₁ a₁₂",
		"T1:R(X), t12 : write(X), T1: Commit, T12:rollback",
		"r1(X)w12(X)c1a12",
		"\ufeff# sold twice\r\n  r1 ( X )\u00a0\r\n\tw12(X) # too late\rc1\n\na12\n",
		"S1: r1(X) -> w12(X, 5) → c1 a12.",
		"H = r1[X=50] w12[X = -1.5] c1 a12",
		"Schedule 2: r1(X) w12(X) c1 a12",
		"Ｒ１（X），w12（X）、c1；a12",
	} {
		if got := canonical(mustParse(t, text)); got != "r1(X) w12(X) c1 a12" {
			t.Errorf("%q read as %q", text, got)
		}
	}
}

func TestItemNames(t *testing.T) {
	for text, items := range map[string]int{
		"r1(在庫) w2(在庫) r0(счёт) r3(खाता)":  3,
		"r1(caf\u00e9) w2(cafe\u0301)":     1,
		"r1(x) w2(X) r1(a.b) r1(<\"#1'&>)": 4,
	} {
		if got := mustParse(t, text).items; len(got) != items {
			t.Errorf("%q has the items %q", text, got)
		}
	}
}

func TestMistakes(t *testing.T) {
	for _, tc := range []struct {
		text         string
		line, column int
		cause        string
	}{
		{"r1(X) q2(X)", 1, 7, `unknown operation "q"`},
		{"r(X)", 1, 2, "transaction's number"},
		{"r1 X", 1, 4, "item in brackets"},
		{"r1()", 1, 4, "item's name"},
		{"r1(X w2(X)", 1, 5, "')' after the item"},
		{"r1[X)", 1, 5, "']' after the item"},
		{"r1(X,Y)", 1, 5, "')' after the item"},
		{"r1(X)\r\nw2(在庫", 2, 6, "end of the line"},
		{"c1(X)", 1, 3, "takes no item"},
		{"a1\nc1", 2, 1, "already ended, with a1"},
		{"T1 R(X)", 1, 4, "':'"},
		{"T1: R(X), W(X)", 1, 12, "transaction's number"},
		{"r1(\xff)", 1, 4, "not UTF-8"},
		{"r1(X\x1b[2J)", 1, 5, `found '\x1b'`},
		{"r1(X\u202e)", 1, 5, `found '\u202e'`},
		{"c" + strings.Repeat("9", 19), 1, 2, "at most 18 digits"},
		{"r1(" + strings.Repeat("x", 257) + ")", 1, 4, "at most 256 bytes"},
		{strings.Repeat("r1(X) ", 1000) + "?" + strings.Repeat(" w1(X)", 1000), 1, 6001, "expected an operation"},
	} {
		_, err := Parse(tc.text)
		e, ok := errors.AsType[*SyntaxError](err)
		if !ok || e.Line != tc.line || e.Column != tc.column || !strings.Contains(e.Cause, tc.cause) ||
			len(e.Error()) > 300 || strings.ContainsAny(e.Error(), "\x1b\u202e\r") {
			t.Errorf("%.40q: got %v", tc.text, err)
		}
	}
}

func TestCaretAllowsForWideCharacters(t *testing.T) {
	_, err := Parse("r1(在庫) ?")
	if want := "\n  r1(在庫) ?\n           ^"; err == nil || !strings.HasSuffix(err.Error(), want) {
		t.Errorf("got %v", err)
	}
}
