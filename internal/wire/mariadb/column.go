package mariadb

import (
	"encoding/binary"
	"math"

	"github.com/go-mysql-org/go-mysql/mysql"

	"github.com/isola/isola/internal/dialect/mariadb/syntax"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

const (
	utf8mb4Collation = 45
	binaryCollation  = 63
	multipleKeyFlag  = 8
	// anyDecimals stands for a number of fraction digits that is not fixed.
	anyDecimals = 31
)

// integerForms gives each size of integer its type code and its size in a binary row.
var integerForms = [...]struct {
	code byte
	size int
}{
	1: {mysql.MYSQL_TYPE_TINY, 1}, 2: {mysql.MYSQL_TYPE_SHORT, 2}, 3: {mysql.MYSQL_TYPE_INT24, 4},
	4: {mysql.MYSQL_TYPE_LONG, 4}, 8: {mysql.MYSQL_TYPE_LONGLONG, 8},
}

// A field is a type as the protocol describes it.
type field struct {
	code     byte
	length   int
	decimals int
	flags    uint16
}

func fieldOf(t value.Type) field {
	f := plainField(t)
	switch {
	case t.Name == value.NameBit:
		f.code = mysql.MYSQL_TYPE_BIT
	case t.Name == value.NameYear:
		f.code = mysql.MYSQL_TYPE_YEAR
	case t.Members != "" || t.Collation == value.ByUUID:
		f.code = mysql.MYSQL_TYPE_STRING
		f.flags |= flagIf(t.Name == value.NameEnum, mysql.ENUM_FLAG) | flagIf(t.Name == value.NameSet, mysql.SET_FLAG)
	case t.Kind == value.KindFloat && t.Width > 0:
		f.length, f.decimals = t.Width, t.Scale
	case t.Unsigned && t.Kind == value.KindDecimal:
		f.length--
	}
	f.flags |= flagIf(t.Unsigned, mysql.UNSIGNED_FLAG) | flagIf(t.ZeroFill, mysql.ZEROFILL_FLAG)
	return f
}

func plainField(t value.Type) field {
	fraction := min(t.Scale, 1) + t.Scale
	switch t.Kind {
	case value.KindNull:
		return field{code: mysql.MYSQL_TYPE_NULL, flags: mysql.BINARY_FLAG}
	case value.KindInt, value.KindUint:
		return field{integerForms[t.Size].code, syntax.DisplayWidth(t), 0, flagIf(t.Kind == value.KindUint, mysql.UNSIGNED_FLAG)}
	case value.KindDecimal:
		if t.Scale == value.AnyScale {
			t.Scale = anyDecimals
		}
		return field{mysql.MYSQL_TYPE_NEWDECIMAL, t.Length + min(t.Scale, 1) + 1, t.Scale, 0}
	case value.KindFloat:
		if t.Size == 4 {
			return field{mysql.MYSQL_TYPE_FLOAT, 12, anyDecimals, 0}
		}
		return field{mysql.MYSQL_TYPE_DOUBLE, 22, anyDecimals, 0}
	case value.KindDate:
		return field{mysql.MYSQL_TYPE_DATE, 10, 0, mysql.BINARY_FLAG}
	case value.KindTime:
		return field{mysql.MYSQL_TYPE_TIME, 10 + fraction, t.Scale, mysql.BINARY_FLAG}
	case value.KindDateTime:
		if t.Zoned {
			return field{mysql.MYSQL_TYPE_TIMESTAMP, 19 + fraction, t.Scale, mysql.BINARY_FLAG}
		}
		return field{mysql.MYSQL_TYPE_DATETIME, 19 + fraction, t.Scale, mysql.BINARY_FLAG}
	}
	f := field{mysql.MYSQL_TYPE_VAR_STRING, t.Length, 0, flagIf(t.Collation.IsByCode(), mysql.BINARY_FLAG)}
	if t.Large {
		f.code, f.flags = mysql.MYSQL_TYPE_BLOB, f.flags|mysql.BLOB_FLAG
	} else if t.Fixed {
		f.code = mysql.MYSQL_TYPE_STRING
	}
	if !t.IsBinary() {
		f.length *= 4
	}
	return f
}

func keyFlags(c *expr.Column) (flags uint16) {
	for _, ix := range c.Table.Indexes {
		for i, p := range ix.Parts {
			if c.Table.Columns[p.Column] == c.Source {
				unique := ix.Unique && len(ix.Parts) == 1
				flags |= mysql.PART_KEY_FLAG | flagIf(ix.Clustered(), mysql.PRI_KEY_FLAG) |
					flagIf(!ix.Clustered() && unique, mysql.UNIQUE_KEY_FLAG) | flagIf(!ix.Clustered() && !unique && i == 0, multipleKeyFlag)
			}
		}
	}
	return flags | flagIf(c.Source.AutoIncrement, mysql.AUTO_INCREMENT_FLAG)
}

func appendColumn(b []byte, c *expr.Column) []byte {
	f, collation := fieldOf(c.Type), uint16(binaryCollation)
	var database, table, name string
	if c.Table != nil {
		database, table, name, f.flags = c.Table.Name.Database, c.Table.Name.Table, c.Source.Name, f.flags|keyFlags(c)
	}
	for _, text := range [...]string{"def", database, c.Alias, table, c.Name, name} {
		b = appendCounted(b, text)
	}
	if c.Type.Kind == value.KindString && !c.Type.IsBinary() {
		collation = utf8mb4Collation
	}
	const fixedPartSize = 12
	b = binary.LittleEndian.AppendUint16(append(b, fixedPartSize), collation)
	b = binary.LittleEndian.AppendUint32(b, uint32(min(f.length, math.MaxUint32)))
	b = binary.LittleEndian.AppendUint16(append(b, f.code), f.flags|flagIf(c.NotNull, mysql.NOT_NULL_FLAG))
	return append(b, byte(f.decimals), 0, 0)
}

func (c *connection) writeColumns(columns []expr.Column) {
	for i := range columns {
		c.begin()
		c.out = appendColumn(c.out, &columns[i])
		c.end()
	}
}

func (c *connection) endColumns() {
	if !c.has(mysql.CLIENT_DEPRECATE_EOF) {
		c.writeEnd(0, false)
	}
}

// fieldList describes a table's columns, for the command-line client's completion.
func (c *connection) fieldList(table string) error {
	st, err := c.session.Prepare("SELECT * FROM " + syntax.QuoteName(table))
	if err != nil {
		return err
	}
	defer c.session.Release(st)
	for i := range st.Columns {
		c.begin()
		c.out = append(appendColumn(c.out, &st.Columns[i]), 0xFB) // no default is given
		c.end()
	}
	c.writeEnd(0, false)
	return nil
}
