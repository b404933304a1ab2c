package function

import (
	"encoding/hex"
	"math"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/isola/isola/internal/dialect/mariadb/failure"
	"github.com/isola/isola/internal/dialect/mariadb/syntax"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

// Text of every character set is held as UTF-8. Only what looks at its bytes encodes it.

func hexOf(s string) string { return hex.EncodeToString([]byte(s)) }

// latin1Rune follows MariaDB's latin1: Windows-1252, whose five gaps stand for themselves.
func latin1Rune(b byte) rune {
	if r := charmap.Windows1252.DecodeByte(b); r != utf8.RuneError {
		return r
	}
	return rune(b)
}

func latin1Byte(r rune) (byte, bool) {
	if r <= math.MaxUint8 && latin1Rune(byte(r)) == r {
		return byte(r), true
	}
	return charmap.Windows1252.EncodeRune(r)
}

// lacks reports whether a collation's character set is without a character.
func lacks(c value.Collation, r rune) bool {
	switch c.Repertoire() {
	case value.BasicPlane:
		return r > math.MaxUint16
	case value.Latin1:
		_, ok := latin1Byte(r)
		return !ok
	case value.ASCII:
		return r >= utf8.RuneSelf
	}
	return false
}

// confined puts a question mark for whatever a character set lacks, and returns s from the first such.
func confined(s string, c value.Collation) (text, from string) {
	if c.Repertoire() == value.AllUnicode && utf8.ValidString(s) {
		return s, ""
	}
	var kept []byte
	for rest := s; rest != ""; {
		r, size := utf8.DecodeRuneInString(rest)
		if r == utf8.RuneError && size == 1 || lacks(c, r) {
			if from == "" {
				from, kept = rest, []byte(s[:len(s)-len(rest)])
			}
			kept = append(kept, '?')
		} else if from != "" {
			kept = append(kept, rest[:size]...)
		}
		rest = rest[size:]
	}
	if from == "" {
		return s, ""
	}
	return string(kept), from
}

// encoded returns the bytes that text has in its character set.
func encoded(s string, c value.Collation) string {
	if c.Repertoire() != value.Latin1 {
		return s
	}
	b := make([]byte, 0, len(s))
	for _, r := range s {
		x, _ := latin1Byte(r)
		b = append(b, x)
	}
	return string(b)
}

// decoded reads bytes as text of a character set.
func decoded(s string, c value.Collation) string {
	if c.Repertoire() != value.Latin1 {
		return s
	}
	b := make([]byte, 0, len(s))
	for i := range len(s) {
		b = utf8.AppendRune(b, latin1Rune(s[i]))
	}
	return string(b)
}

// recoded converts a string where it passes between bytes and a type that is not held as its bytes.
func recoded(e expr.Expr, to value.Type) expr.Expr {
	from := e.Type.Collation
	var change func(string) string
	switch {
	case e.Type.Kind != value.KindString || to.Kind != value.KindString:
		return e
	case to.IsBinary() && from == value.ByUUID:
		change = func(s string) string {
			b, _ := hex.DecodeString(strings.ReplaceAll(s, "-", ""))
			return string(b)
		}
	case to.IsBinary() && from.Repertoire() == value.Latin1:
		change = func(s string) string { return encoded(s, from) }
	case from == value.Binary && to.Collation.Repertoire() == value.Latin1:
		change = func(s string) string { return decoded(s, to.Collation) }
	case from == value.Binary && to.Collation == value.ByUUID:
		change = func(s string) string {
			if len(s) == 16 {
				return hexOf(s)
			}
			return s
		}
	default:
		return e
	}
	t := Text
	t.Length, t.Large, t.Collation = e.Type.Length, e.Type.Large, to.Collation
	if to.Collation == value.ByUUID {
		t.Collation = Text.Collation
	}
	return expr.Map(e, t, exact(func(v value.Value) value.Value { return value.String(change(v.Str())) }))
}

// stronger returns which of two collations of equal rank applies: bytes, then the larger character
// set, then the one that tells every character apart. Others do not mix.
func stronger(a, b value.Collation) (_ value.Collation, mix bool) {
	switch {
	case a == b || a == value.Binary:
		return a, true
	case b == value.Binary:
		return b, true
	case a.Repertoire() != b.Repertoire():
		return min(a, b), true
	case a.IsByCode() && !b.IsByCode():
		return a, true
	}
	return b, b.IsByCode() && !a.IsByCode()
}

// checkMix refuses to compare strings whose collations have equal claims.
func (l *Library) checkMix(operands []expr.Expr, chosen value.Collation) {
	rank := rankOf(operands)
	for _, e := range operands {
		if rank == expr.RankLiteral || e.Rank != rank || e.Type.Kind != value.KindString || l.state.Mistake != nil {
			continue
		}
		if _, mix := stronger(e.Type.Collation, chosen); !mix {
			claim := [...]string{expr.RankColumn: ",IMPLICIT", expr.RankExplicit: ",EXPLICIT"}[rank]
			l.state.Mistake = failure.CollationMix.New(syntax.CollationNames[e.Type.Collation]+claim, syntax.CollationNames[chosen]+claim, l.state.Construct)
		}
	}
}

// naming builds a function that tells something about its argument's collation.
func naming(name func(value.Collation) string) builtin {
	return builtin{1, 1, func(_ *Library, args []expr.Expr) expr.Expr {
		return expr.Constant(value.String(name(args[0].Type.Collation)), Text)
	}}
}
