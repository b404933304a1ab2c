package value

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"embed"
	"encoding/hex"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
)

// weightFiles are kept here, and not taken from a library, because stored keys depend on them.
//
//go:embed weights/*.gz
var weightFiles embed.FS

// A weightTable gives each character a string of two-byte weights: none if it is ignored, several
// if it expands as ß does to ss. Strings compare by their weights, padded with the space's.
type weightTable struct {
	ascii  [utf8.RuneSelf]string
	listed map[rune]string
	first  map[string]rune // of the characters that have those weights
	last   rune            // characters beyond it all weigh the same
}

var weightTables = [...]func() *weightTable{
	Unicode400:        loadWeights("unicode_ci", 0xFFFF),
	Unicode520:        loadWeights("unicode_520_ci", utf8.MaxRune),
	Latin1Bytes:       loadWeights("latin1_bin", 0),
	Latin1Swedish:     loadWeights("latin1_swedish_ci", 0),
	Latin1General:     loadWeights("latin1_general_ci", 0),
	Latin1GeneralCase: loadWeights("latin1_general_cs", 0),
}

func loadWeights(name string, last rune) func() *weightTable {
	return sync.OnceValue(func() *weightTable {
		file, _ := weightFiles.Open("weights/" + name + ".gz")
		text, err := gzip.NewReader(file)
		if err != nil {
			panic(err)
		}
		t := &weightTable{listed: map[rune]string{}, first: map[string]rune{}, last: last}
		for lines := bufio.NewScanner(text); lines.Scan(); {
			point, digits, _ := strings.Cut(lines.Text(), "\t")
			r, _ := strconv.ParseInt(point, 16, 32)
			decoded, _ := hex.DecodeString(digits)
			weights := string(decoded)
			if t.listed[rune(r)] = weights; r < utf8.RuneSelf {
				t.ascii[r] = weights
			}
			if _, seen := t.first[weights]; !seen {
				t.first[weights] = rune(r)
			}
		}
		return t
	})
}

func (c Collation) weighted() bool { return c.Rules() >= Unicode400 && c.Rules() <= Latin1GeneralCase }

func (c Collation) table() *weightTable { return weightTables[c.Rules()]() }

// of returns a character's weights. Those of an ideograph or an unassigned one follow from its code point.
func (t *weightTable) of(r rune) string {
	if r < utf8.RuneSelf {
		return t.ascii[r]
	} else if weights, ok := t.listed[r]; ok {
		return weights
	}
	base := rune(0xC0)
	switch {
	case r > t.last:
		return "\xff\xfd"
	case r >= 0x4E00 && r <= 0x9FA5:
		base = 0x40
	case r >= 0x3400 && r <= 0x4DB5:
		base = 0x80
	}
	return string([]byte{0xFB, byte(base + r>>15), byte(r>>8) | 0x80, byte(r)})
}

// class returns the first character that has the weights of r.
func (t *weightTable) class(r rune) rune {
	if first, ok := t.first[t.of(r)]; ok {
		return first
	}
	return r
}

// A weightReader goes through the weights of a string.
type weightReader struct {
	*weightTable
	text, pending string
}

// next returns the next weight or, after the last, the space's.
func (w *weightReader) next() (weight string, more bool) {
	for w.pending == "" {
		if w.text == "" {
			return w.ascii[' '], false
		}
		r, size := utf8.DecodeRuneInString(w.text)
		w.text, w.pending = w.text[size:], w.of(r)
	}
	weight, w.pending = w.pending[:2], w.pending[2:]
	return weight, true
}

func (t *weightTable) compare(a, b string) int {
	for left, right := (weightReader{t, a, ""}), (weightReader{t, b, ""}); ; {
		x, moreLeft := left.next()
		y, moreRight := right.next()
		if x != y || !moreLeft && !moreRight {
			return cmp.Compare(x, y)
		}
	}
}

// appendWeights leaves out the spaces that end s. Each other space is followed by a byte that
// tells what its run leads to, as under the other padded collations.
func (t *weightTable) appendWeights(b []byte, s string) []byte {
	space, spaces := t.ascii[' '], 0
	for w := (weightReader{t, s, ""}); ; {
		weight, more := w.next()
		if !more {
			return b
		} else if weight == space {
			spaces++
			continue
		}
		for ; spaces > 0; spaces-- {
			b = append(append(b, space...), byte(endOfPadded+cmp.Compare(weight, space)))
		}
		b = append(b, weight...)
	}
}

// uuidOrder rearranges a UUID as MariaDB stores it: the groups of versions 1 to 5 go from the last.
func uuidOrder(s string) string {
	if len(s) != len(zeroUUID) || s[14:16] == "00" || s[14] >= '6' || s[19] < '8' {
		return strings.ReplaceAll(s, "-", "")
	}
	return s[24:] + s[19:23] + s[14:18] + s[9:13] + s[:8]
}
