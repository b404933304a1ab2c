package graph

import (
	"encoding/xml"
	"slices"
	"strings"
	"testing"
)

const markup = `<b>"\N&amp;|%%` + "`\n"

var awkward = Drawing{Title: "Waits", Nodes: []string{"T1", "T2"}, Arrows: slices.Values([]Arrow{
	{Edge: Edge{0, 1}, Label: []string{markup, "在庫"}, Marked: true},
	{Edge: Edge{1, 0}},
})}

func TestTextFormatsEscapeLabels(t *testing.T) {
	var b strings.Builder
	if awkward.WriteDot(&b) != nil || awkward.WriteMermaid(&b) != nil {
		t.Fatal("cannot write")
	}
	for _, want := range []string{
		`"T1" -> "T2" [label="<b>\"\\N&amp;amp;|%%` + "`" + `\\n\n在庫", color=`,
		`n0 ==>|"#60;b#62;#34;#92;N#38;amp#59;#124;#37;#37;#96;#92;n<br>在庫"| n1`,
		`n1 --> n0`,
	} {
		if !strings.Contains(b.String(), want) {
			t.Errorf("no %s in\n%s", want, &b)
		}
	}
}

func TestSVGKeepsLabelsAsText(t *testing.T) {
	var b strings.Builder
	if err := awkward.WriteSVG(&b); err != nil {
		t.Fatal(err)
	}
	var picture struct {
		Text []string `xml:"text"`
	}
	if err := xml.Unmarshal([]byte(b.String()), &picture); err != nil {
		t.Fatal(err)
	}
	if want := []string{"Waits", strings.ReplaceAll(markup, "\n", `\n`), "在庫", "T1", "T2"}; !slices.Equal(picture.Text, want) {
		t.Errorf("got %q, want %q", picture.Text, want)
	}
}
