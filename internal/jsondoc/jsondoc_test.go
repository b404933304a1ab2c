package jsondoc

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

func TestParseAgreesWithTheStandardLibrary(t *testing.T) {
	pieces := strings.Fields(`[ ] [ ] { } {"a": , , : "a" "é\n" "\u00e9" "\x" " \ 0 12 - . e true null`)
	random := rand.New(rand.NewPCG(1, 2))
	for range 50000 {
		var text string
		for range random.IntN(7) {
			text += pieces[random.IntN(len(pieces))]
		}
		n, err := Parse(text)
		if (err == nil) != json.Valid([]byte(text)) {
			t.Fatalf("%s: %v", text, err)
		}
		var want, got any
		if json.Unmarshal([]byte(text), &want) == nil && (json.Unmarshal(Spaced.Append(nil, n), &got) != nil || !reflect.DeepEqual(got, want)) {
			t.Fatalf("%s is written as %s", text, Spaced.Format(n))
		}
	}
}

func TestNestingIsBounded(t *testing.T) {
	if _, err := Parse(strings.Repeat("[", 1e6)); !errors.Is(err, ErrTooDeep) {
		t.Error(err)
	}
}

func TestOrder(t *testing.T) {
	var before *Node
	for text := range strings.FieldsSeq(`null "" "a" -1e3 -2.5 -2 0.0 0.01 1 1.5 1e1 false true [9] [1,1] {"b":1} {"b":1,"a":1}`) {
		n, _ := Parse(text)
		if before != nil && Compare(before, n) >= 0 {
			t.Errorf("%s does not follow %s", text, before.Source)
		}
		before = n
	}
}

func TestEditsLeaveTheOriginal(t *testing.T) {
	const text = `{"a":[1,2]}`
	n, _ := Parse(text)
	for want, got := range map[string]*Node{
		`{"a":[1,null]}`:       n.Set([]Step{Key("a"), Index(-1)}, NewNull()),
		`{"a":[1,2,null]}`:     n.Set([]Step{Key("a"), Either("7")}, NewNull()),
		`{"a":[1,2],"b":null}`: n.Set([]Step{Key("b")}, NewNull()),
		`{"a":[2]}`:            n.Remove([]Step{Key("a"), Index(0)}),
		text:                   n.Set([]Step{Key("b"), Key("c")}, NewNull()),
	} {
		if Compact.Format(got) != want {
			t.Errorf("got %s, want %s", Compact.Format(got), want)
		}
	}
}
