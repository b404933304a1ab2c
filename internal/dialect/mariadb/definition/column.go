package definition

import (
	"cmp"
	"math/big"
	"strings"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect/mariadb/syntax"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/value"
)

// IsText reports whether a type has a character set.
func IsText(t value.Type) bool {
	return t.Kind == value.KindString && t.Collation != value.Binary && t.Collation != value.ByUUID
}

// Storage says how a generated column is kept.
func Storage(c *catalog.Column) string { return cmp.Or(when(c.Virtual, "VIRTUAL"), "STORED") }

func column(t *catalog.Table, c *catalog.Column) string {
	text := syntax.QuoteName(c.Name) + " " + syntax.TypeName(c.Type)
	if IsText(c.Type) && c.Type.Collation != t.Collation {
		text += charset(c.Type.Collation, " CHARACTER SET ", " COLLATE ")
	}
	if c.Generated != "" {
		text += " GENERATED ALWAYS AS (" + c.Generated + ") " + Storage(c)
	} else {
		sql, _ := Default(c)
		text += cmp.Or(when(c.NotNull, " NOT NULL"), when(c.Type.Zoned, " NULL")) + when(sql != "", " DEFAULT "+sql)
	}
	text += when(c.OnUpdate != "", " ON UPDATE "+c.OnUpdate) + when(c.AutoIncrement, " AUTO_INCREMENT") + comment(" COMMENT ", c.Comment)
	for _, check := range t.Checks {
		text += when(check.Column == c.Name, " CHECK ("+check.Expr+")")
	}
	return text
}

// Default returns a column's default as SQL, which is empty if it has none, and as SHOW COLUMNS
// gives it. A constant is written in the column's type: ORMs compare it with their models'.
func Default(c *catalog.Column) (sql string, shown value.Value) {
	if c.Default == "" || c.Default == "NULL" {
		return when(!c.NotNull, "NULL"), value.Value{}
	}
	text, isConstant := constant(c.Default)
	number, isNumber := new(big.Rat).SetString(text)
	switch t := c.Type; {
	case !isConstant && strings.HasPrefix(c.Default, "("), strings.HasPrefix(c.Default, "current_timestamp"):
		sql = c.Default
	case !isConstant:
		sql = "(" + c.Default + ")"
	case t.Name == value.NameBit && isNumber && number.IsInt() && c.Default[0] != '\'':
		sql = "b'" + number.Num().Text(2) + "'"
	case text == c.Default && !isNumber, t.Name == value.NameBit, t.Members != "" && isNumber:
		sql = c.Default
	case t.Kind == value.KindFloat && isNumber && t.Width == 0:
		sql = value.Float(first(number.Float64())).String()
	case t.Kind.IsNumber() && isNumber:
		sql = number.FloatString(t.Scale)
	default:
		if t.Kind == value.KindDateTime {
			text = fullDateTime(text, t.Scale)
		}
		return syntax.QuoteString(text), value.String(text)
	}
	return sql, value.String(sql)
}

func first[T, U any](result T, _ U) T { return result }

// constant returns the text of a literal or a negative number. Bytes stay as they were written.
func constant(sql string) (text string, ok bool) {
	unsigned, negative := strings.CutPrefix(sql, "-")
	e, _ := syntax.ParseExpr(unsigned) // the catalog holds only what has been parsed before
	l, ok := e.(*ast.Literal)
	switch {
	case !ok || negative && !l.Value.Kind().IsNumber():
		return "", false
	case l.Binary:
		return sql, true
	}
	return when(negative, "-") + l.Value.String(), true
}

// fullDateTime adds the zeros that a date or a date and time in the usual form leaves out.
func fullDateTime(text string, scale int) string {
	const date, seconds = len("0000-00-00"), len("0000-00-00 00:00:00")
	zeros := "0000-00-00 00:00:00" + when(scale > 0, "."+strings.Repeat("0", scale))
	if (len(text) == date || len(text) == seconds) && text[4] == '-' && text[7] == '-' {
		return text + zeros[len(text):]
	}
	return text
}
