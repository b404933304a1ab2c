package syntax

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/sqlc-dev/marino/mysql"
	"github.com/sqlc-dev/marino/types"

	"github.com/isola/isola/internal/dialect/mariadb/failure"
	"github.com/isola/isola/internal/value"
)

const (
	maxDisplayWidth = 255
	maxFloatScale   = 30
	maxBits         = 64
	// uuidMarker, as the length of a BINARY, stands for UUID, which marino lacks. No value is that long.
	uuidMarker = 1<<31 - 16
)

var (
	uuidType = value.Type{Kind: value.KindString, Length: 36, Collation: value.ByUUID}
	yearType = value.Type{Kind: value.KindUint, Size: 2, Width: 4, ZeroFill: true, Name: value.NameYear}
	jsonType = value.Type{Kind: value.KindString, Length: 1<<31 - 1, Large: true, Collation: value.PaddedCase, Name: value.NameJSONText}
)

func checkWidth(name string, width, limit int) {
	if width > limit {
		refuse(failure.DisplayWidth.New(name, limit))
	}
}

func integerType(name string, f *types.FieldType, size int) value.Type {
	t := value.Type{Kind: value.KindInt, Size: size, ZeroFill: mysql.HasZerofillFlag(f.GetFlag())}
	if mysql.HasUnsignedFlag(f.GetFlag()) {
		t.Kind = value.KindUint
	}
	checkWidth(name, f.GetFlen(), maxDisplayWidth)
	if width := cmp.Or(max(f.GetFlen(), 0), DisplayWidth(t)); t.ZeroFill || width != DisplayWidth(t) {
		t.Width = width
	}
	return t
}

func floatType(name string, f *types.FieldType) value.Type {
	t := value.TypeFloat
	if t.Unsigned, t.ZeroFill = mysql.HasUnsignedFlag(f.GetFlag()), mysql.HasZerofillFlag(f.GetFlag()); f.GetType() == mysql.TypeFloat {
		t.Size = 4
	}
	if f.GetDecimal() < 0 {
		refuseIf(t.ZeroFill, "ZEROFILL on a FLOAT or a DOUBLE without (M,D)")
		return t
	}
	switch t.Width, t.Scale = f.GetFlen(), f.GetDecimal(); {
	case t.Scale > maxFloatScale:
		refuse(failure.ScaleTooBig.New(name, maxFloatScale))
	case t.Scale > t.Width:
		refuse(failure.ScaleOverDigits.New(name))
	}
	checkWidth(name, t.Width, maxDisplayWidth)
	return t
}

func bitType(name string, f *types.FieldType) value.Type {
	checkWidth(name, f.GetFlen(), maxBits)
	return value.Type{Kind: value.KindUint, Size: 8, Width: max(f.GetFlen(), 1), Name: value.NameBit}
}

// listedType makes an ENUM or a SET of a string type.
func listedType(name string, t value.Type, f *types.FieldType) value.Type {
	labels, seen := slices.Clone(f.GetElems()), map[string]bool{}
	t.Name, t.Length = pick(f.GetType() == mysql.TypeEnum, value.NameEnum, value.NameSet), 0
	for i, label := range labels {
		refuseIf(strings.Contains(label, "\x00") || !utf8.ValidString(label), "a member of an ENUM or a SET that is not text")
		label = strings.TrimRight(label, " ")
		key, length := string(value.AppendKey(nil, value.String(label), t.Collation)), t.Collation.Length(label)
		switch {
		case seen[key]:
			refuse(failure.DuplicateMember.New(name, label, strings.ToUpper(t.Name)))
		case t.Name == value.NameEnum:
			t.Length = max(t.Length, length)
		case strings.Contains(label, ","):
			refuse(failure.IllegalMember.New(label))
		case i == maxBits:
			refuse(failure.TooManyMembers.New(name))
		default:
			t.Length += min(i, 1) + length
		}
		labels[i], seen[key] = label, true
	}
	t.Members = value.MembersOf(labels)
	return t
}

func listedName(t value.Type) string {
	labels := t.Members.Labels()
	for i, label := range labels {
		labels[i] = QuoteString(label)
	}
	return t.Name + "(" + strings.Join(labels, ",") + ")"
}

// respellUUID returns what marino needs in place of the word UUID at i, or "" if that is no type.
func (p *Parser) respellUUID(i int) string {
	if p.is(i-1, "AS") && p.is(i+1, ")") && p.is(p.opening(i)-1, "CAST") || p.followsColumnName(i) {
		return "BINARY(" + strconv.Itoa(uuidMarker) + ")"
	}
	return ""
}

// opening returns the parenthesis that is open at token i, or -1.
func (p *Parser) opening(i int) int {
	for depth := 0; i >= 0; i-- {
		if p.is(i, ")") {
			depth++
		} else if p.is(i, "(") {
			if depth--; depth < 0 {
				break
			}
		}
	}
	return i
}

var beforeNames = []string{
	"ADD", "ALTER", "CHANGE", "COLUMN", "CONSTRAINT", "DROP", "EXISTS", "INDEX", "KEY", "MODIFY", "RENAME", "UNIQUE",
	"NOT", "SELECT", "CASE", "BINARY", "DISTINCT",
}

// followsColumnName reports whether token i is where a table's definition has a column's type.
func (p *Parser) followsColumnName(i int) bool {
	isName := func(i int) bool {
		return i > 0 && (p.tokens[i].kind == quotedName || p.tokens[i].kind == word && !slices.Contains(beforeNames, p.keyword(i)))
	}
	if !p.is(0, "CREATE") && !p.is(0, "ALTER") || p.is(i+1, "(") || !isName(i-1) {
		return false
	}
	lead, renames := i-2, isName(i-2)
	if renames {
		lead--
	}
	if p.is(lead, "EXISTS") {
		if lead -= 2; p.is(lead, "IF") {
			lead--
		}
	}
	if p.is(lead, "COLUMN") {
		lead--
	}
	if renames {
		return p.is(lead, "CHANGE")
	}
	return p.is(lead, "ADD") || p.is(lead, "MODIFY") || p.is(lead, "(") || p.is(lead, ",")
}
