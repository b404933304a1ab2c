package termtable

import (
	"bytes"
	"slices"
	"strings"
	"testing"
)

func TestRender(t *testing.T) {
	table := Table{Header: []string{"T1", "T2"}, CellWidth: 8, Rows: [][]Cell{
		{{Text: "在庫", Color: Red}},
		{{Text: "a\nb"}, {Text: "waits for T1"}},
	}}
	const want = `T1   │ T2
─────┼───────
在庫 │
a    │ waits
b    │ for T1
`
	if got := table.Render(Detect(new(bytes.Buffer))); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	if got := table.Render(Terminal{Color: true}); !strings.Contains(got, "\x1b[31m在庫\x1b[0m") {
		t.Errorf("no red cell in %q", got)
	}
}

func TestWrap(t *testing.T) {
	for _, tc := range []struct {
		text  string
		width int
		want  []string
	}{
		{"", 4, []string{""}},
		{"one two", 3, []string{"one", "two"}},
		{"abcdefg", 3, []string{"abc", "def", "g"}},
		{"在庫", 1, []string{"在", "庫"}},
		{"a\r\n  b", 0, []string{"a", "  b"}},
		{"\x1b[2J\t\u202e", 0, []string{`\x1b[2J\t\u202e`}},
	} {
		if got := Wrap(tc.text, tc.width); !slices.Equal(got, tc.want) {
			t.Errorf("Wrap(%q, %d) = %q, want %q", tc.text, tc.width, got, tc.want)
		}
	}
}
