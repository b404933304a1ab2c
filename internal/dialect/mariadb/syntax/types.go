package syntax

import (
	"cmp"
	"fmt"
	"strings"

	tree "github.com/sqlc-dev/marino/ast"
	"github.com/sqlc-dev/marino/mysql"
	"github.com/sqlc-dev/marino/types"

	"github.com/isola/isola/internal/dialect/mariadb/failure"
	"github.com/isola/isola/internal/value"
)

// DefaultCollation is utf8mb4_general_ci.
const DefaultCollation = value.PaddedFold

// CollationNames spells each collation.
var CollationNames = map[value.Collation]string{
	value.Binary: "binary", value.Exact: "utf8mb4_nopad_bin", value.PaddedCase: "utf8mb4_bin", value.PaddedFold: "utf8mb4_general_ci",
}

// Charset returns the usual name of a character set; the three-byte UTF-8 is taken as the full one.
func Charset(name string) string {
	if name = strings.ToLower(name); name == "utf8" || name == "utf8mb3" {
		return "utf8mb4"
	}
	return name
}

// isNarrow reports whether a character set or a collation is of the three-byte UTF-8.
func isNarrow(name string) bool {
	charset, _, _ := strings.Cut(strings.ToLower(name), "_")
	return charset == "utf8" || charset == "utf8mb3"
}

// Collation returns the collation of a name, if Isola has it.
func Collation(name string) (value.Collation, bool) {
	if charset, rules, found := strings.Cut(name, "_"); found {
		name = Charset(charset) + "_" + rules
	}
	for collation, known := range CollationNames {
		if strings.EqualFold(name, known) {
			return collation, true
		}
	}
	return 0, false
}

func mustCollation(name string) value.Collation {
	collation, ok := Collation(name)
	refuseIf(!ok, "the collation "+name)
	return collation
}

// mustCharset returns a character set's default collation.
func mustCharset(name string) value.Collation {
	if Charset(name) == "binary" {
		return value.Binary
	}
	refuseIf(Charset(name) != "utf8mb4", "the character set "+name)
	return DefaultCollation
}

var (
	integerSizes = map[byte]int{mysql.TypeTiny: 1, mysql.TypeShort: 2, mysql.TypeInt24: 3, mysql.TypeLong: 4, mysql.TypeLonglong: 8}
	integerNames = map[int]string{1: "tinyint", 2: "smallint", 3: "mediumint", 4: "int", 8: "bigint"}
	// integerWidths are the display widths of the signed types.
	integerWidths = map[int]int{1: 4, 2: 6, 3: 9, 4: 11, 8: 20}

	largeSizes = []struct {
		code   byte
		prefix string
		bytes  int
	}{
		{mysql.TypeTinyBlob, "tiny", 1<<8 - 1}, {mysql.TypeBlob, "", 1<<16 - 1},
		{mysql.TypeMediumBlob, "medium", 1<<24 - 1}, {mysql.TypeLongBlob, "long", 1<<31 - 1},
	}
)

const (
	maxCharLength    = 255
	maxVarcharBytes  = 65532
	bytesPerChar     = 4
	defaultPrecision = 10
)

// columnType translates a type; collated reports whether it has settled a string's collation.
func columnType(name string, f *types.FieldType) (t value.Type, collated bool) {
	refuseIf(mysql.HasZerofillFlag(f.GetFlag()), "ZEROFILL")
	code, unsigned := f.GetType(), mysql.HasUnsignedFlag(f.GetFlag())
	if size, ok := integerSizes[code]; ok {
		if t = (value.Type{Kind: value.KindInt, Size: size}); unsigned {
			t.Kind = value.KindUint
		}
		return t, false
	}
	refuseIf(unsigned, "UNSIGNED on a type that is not an integer")
	switch code {
	case mysql.TypeNewDecimal:
		return decimalType(name, f), false
	case mysql.TypeFloat, mysql.TypeDouble:
		refuseIf(f.GetDecimal() >= 0, "FLOAT(M,D) and DOUBLE(M,D)")
		if t = value.TypeFloat; code == mysql.TypeFloat {
			t.Size = 4
		}
		return t, false
	case mysql.TypeDate:
		return value.TypeDate, false
	case mysql.TypeDatetime, mysql.TypeTimestamp, mysql.TypeDuration:
		if t = (value.Type{Kind: value.KindDateTime, Scale: max(f.GetDecimal(), 0), Zoned: code == mysql.TypeTimestamp}); code == mysql.TypeDuration {
			t.Kind = value.KindTime
		}
		if t.Scale > value.MaxTimeScale {
			refuse(failure.PrecisionTooBig.New(name, value.MaxTimeScale))
		}
		return t, false
	}
	return stringType(name, f)
}

func decimalType(name string, f *types.FieldType) value.Type {
	t := value.Type{Kind: value.KindDecimal, Length: cmp.Or(max(f.GetFlen(), 0), defaultPrecision), Scale: max(f.GetDecimal(), 0)}
	switch {
	case t.Scale > value.MaxScale:
		refuse(failure.ScaleTooBig.New(name, value.MaxScale))
	case t.Length > value.MaxDigits:
		refuse(failure.PrecisionTooBig.New(name, value.MaxDigits))
	case t.Scale > t.Length:
		refuse(failure.ScaleOverDigits.New(name))
	}
	return t
}

func stringType(name string, f *types.FieldType) (t value.Type, collated bool) {
	t = value.Type{Kind: value.KindString, Length: f.GetFlen(), Collation: DefaultCollation}
	if collated = f.GetCharset() != ""; collated {
		t.Collation = mustCharset(f.GetCharset())
	}
	width := bytesPerChar
	if t.Collation == value.Binary {
		width = 1
	} else if mysql.HasBinaryFlag(f.GetFlag()) {
		t.Collation, collated = value.PaddedCase, true
	}
	limit := maxVarcharBytes / width
	switch f.GetType() {
	case mysql.TypeString:
		if t.Fixed, limit = true, maxCharLength; t.Length < 0 {
			t.Length = 1
		}
	case mysql.TypeVarchar, mysql.TypeVarString:
	default:
		return largeType(t, f, width), collated
	}
	if t.Length > limit {
		refuse(failure.ColumnTooLong.New(name, limit))
	}
	return t, collated
}

// largeType gives TEXT(n) and BLOB(n) the smallest size that holds n characters.
func largeType(t value.Type, f *types.FieldType, width int) value.Type {
	sized := f.GetType() == mysql.TypeBlob && t.Length > 0
	for _, size := range largeSizes {
		if sized && t.Length <= size.bytes/width || !sized && size.code == f.GetType() {
			t.Large, t.Length = true, size.bytes
			return t
		}
	}
	unsupported("the type " + strings.ToUpper(types.TypeStr(f.GetType())))
	return t
}

func castType(n *tree.FuncCastExpr) value.Type {
	switch f := n.Tp; f.GetType() {
	case mysql.TypeString, mysql.TypeVarString:
		collation := mustCharset(f.GetCharset())
		return value.Type{Kind: value.KindString, Length: f.GetFlen(), Collation: collation, Fixed: collation == value.Binary}
	case mysql.TypeFloat:
		return value.Type{Kind: value.KindFloat, Size: 4}
	case mysql.TypeDouble:
		return value.TypeFloat
	}
	t, _ := columnType("", n.Tp)
	return t
}

// DisplayWidth returns the characters that the values of an integer type can take.
func DisplayWidth(t value.Type) int {
	if t.Kind == value.KindUint && t.Size < 8 {
		return integerWidths[t.Size] - 1
	}
	return integerWidths[t.Size]
}

// TypeName spells a column's type as SHOW COLUMNS does.
func TypeName(t value.Type) string {
	switch t.Kind {
	case value.KindInt:
		return fmt.Sprintf("%s(%d)", integerNames[t.Size], DisplayWidth(t))
	case value.KindUint:
		return fmt.Sprintf("%s(%d) unsigned", integerNames[t.Size], DisplayWidth(t))
	case value.KindDecimal:
		return fmt.Sprintf("decimal(%d,%d)", t.Length, t.Scale)
	case value.KindFloat:
		return pick(t.Size == 4, "float", "double")
	case value.KindString:
		for _, size := range largeSizes {
			if t.Large && t.Length == size.bytes {
				return size.prefix + pick(t.IsBinary(), "blob", "text")
			}
		}
		return fmt.Sprintf("%s%s(%d)", pick(t.Fixed, "", "var"), pick(t.IsBinary(), "binary", "char"), t.Length)
	case value.KindDate:
		return "date"
	}
	name := pick(t.Kind == value.KindTime, "time", pick(t.Zoned, "timestamp", "datetime"))
	return name + pick(t.Scale > 0, fmt.Sprintf("(%d)", t.Scale), "")
}

func pick(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}
