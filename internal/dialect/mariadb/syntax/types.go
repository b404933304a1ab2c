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
	defaultPrecision = 10
)

// columnType translates a type; collated reports whether it has settled a string's collation.
func columnType(name string, f *types.FieldType) (t value.Type, collated bool) {
	code := f.GetType()
	if size, ok := integerSizes[code]; ok {
		return integerType(name, f, size), false
	}
	switch code {
	case mysql.TypeNewDecimal:
		return decimalType(name, f), false
	case mysql.TypeFloat, mysql.TypeDouble:
		return floatType(name, f), false
	case mysql.TypeBit:
		return bitType(name, f), false
	case mysql.TypeYear:
		refuseIf(f.GetFlen() == 2, "YEAR(2)")
		return yearType, false
	case mysql.TypeJSON:
		return jsonType, true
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
	if t.Unsigned, t.ZeroFill = mysql.HasUnsignedFlag(f.GetFlag()), mysql.HasZerofillFlag(f.GetFlag()); t.ZeroFill {
		t.Width = t.Length + min(t.Scale, 1)
	}
	return t
}

func stringType(name string, f *types.FieldType) (t value.Type, collated bool) {
	t = value.Type{Kind: value.KindString, Length: f.GetFlen(), Collation: DefaultCollation}
	if collated = f.GetCharset() != ""; collated {
		t.Collation = mustCharset(f.GetCharset())
	}
	if t.IsBinary() && t.Length == uuidMarker {
		return uuidType, true
	} else if !t.IsBinary() && mysql.HasBinaryFlag(f.GetFlag()) {
		t.Collation = t.Collation.ByCode()
	}
	width := t.Collation.CharBytes()
	limit := maxVarcharBytes / width
	switch f.GetType() {
	case mysql.TypeString:
		if t.Fixed, limit = true, maxCharLength; t.Length < 0 {
			t.Length = 1
		}
	case mysql.TypeEnum, mysql.TypeSet:
		return listedType(name, t, f), collated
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
		if f.GetFlen() == uuidMarker {
			return uuidType
		} else if collation != value.Binary && !n.ExplicitCharSet {
			return value.Type{Kind: value.KindString, Length: f.GetFlen(), Collation: collation, Name: value.NameUnknown}
		}
		return value.Type{Kind: value.KindString, Length: f.GetFlen(), Collation: collation, Fixed: collation == value.Binary}
	case mysql.TypeJSON, mysql.TypeYear:
		refuse(failure.Syntax.New(strings.ToUpper(types.TypeStr(f.GetType()))+")", 1))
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
	if t.Width > 0 {
		return t.Width
	} else if t.Kind == value.KindUint && t.Size < 8 {
		return integerWidths[t.Size] - 1
	}
	return integerWidths[t.Size]
}

// TypeName spells a column's type as SHOW COLUMNS does.
func TypeName(t value.Type) string {
	switch {
	case t.Members != "":
		return listedName(t)
	case t.Collation == value.ByUUID:
		return "uuid"
	case t.Name == value.NameBit || t.Name == value.NameYear:
		return fmt.Sprintf("%s(%d)", t.Name, t.Width)
	}
	attributes := pick(t.Unsigned || t.Kind == value.KindUint, " unsigned", "") + pick(t.ZeroFill, " zerofill", "")
	switch t.Kind {
	case value.KindInt, value.KindUint:
		return fmt.Sprintf("%s(%d)", integerNames[t.Size], DisplayWidth(t)) + attributes
	case value.KindDecimal:
		return fmt.Sprintf("decimal(%d,%d)", t.Length, t.Scale) + attributes
	case value.KindFloat:
		return pick(t.Size == 4, "float", "double") + pick(t.Width > 0, fmt.Sprintf("(%d,%d)", t.Width, t.Scale), "") + attributes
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
