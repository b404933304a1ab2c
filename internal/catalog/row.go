package catalog

import (
	"strings"

	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/mvcc"
	"github.com/isola/isola/internal/value"
)

// AppendRow appends the stored form of a row, given one value per column.
func (t *Table) AppendRow(row []byte, values []value.Value) []byte {
	for _, column := range t.columnAt {
		if column < 0 {
			row = value.AppendField(row, value.Null)
		} else {
			row = value.AppendField(row, values[column])
		}
	}
	return row
}

// Decode sets the values of the columns that lie in the first fields of a stored row.
func (t *Table) Decode(row string, values []value.Value, fields int) {
	for _, column := range t.columnAt[:fields] {
		v := value.Null
		if row != "" {
			v, row = value.NextField(row)
		} else if column >= 0 && len(t.Columns[column].Fill) > 0 {
			v, _ = value.NextField(string(t.Columns[column].Fill))
		}
		if column >= 0 {
			values[column] = v
		}
	}
}

// Rebuilder returns a function from the key of an index's entry to the first fields of its row, in
// which only the columns of the leading parts are set. These must be ascending integers.
func (t *Table) Rebuilder(parts []Part, fields int) func(key string) string {
	const slabSize = 2048
	var slab strings.Builder // one allocation serves many rows
	var row []byte
	values := make([]value.Value, t.Fields)
	return func(key string) string {
		for _, p := range parts {
			c := t.Columns[p.Column]
			values[c.Field], key = value.NextKeyInteger(key, c.Type.Kind)
		}
		row = row[:0]
		for _, v := range values[:fields] {
			row = value.AppendField(row, v)
		}
		if slab.Cap()-slab.Len() < len(row) {
			slab.Reset()
			slab.Grow(slabSize)
		}
		slab.Write(row)
		return slab.String()[slab.Len()-len(row):]
	}
}

// AppendPart appends the form that a value has in one part of a key.
func (t *Table) AppendPart(key []byte, p Part, v value.Value) []byte {
	collation, start := t.Columns[p.Column].Type.Collation, len(key)
	if p.Prefix > 0 && !v.IsNull() {
		v = value.String(collation.Prefix(v.Str(), p.Prefix))
	}
	if key = value.AppendKey(key, t.Columns[p.Column].Type.Ordinal(v), collation); p.Descending {
		value.Invert(key[start:])
	}
	return key
}

// AppendKey appends the key of a row's indexed columns, and reports whether one of them is NULL.
func (t *Table) AppendKey(key []byte, ix *Index, values []value.Value) (_ []byte, hasNull bool) {
	for _, p := range ix.Parts {
		key, hasNull = t.AppendPart(key, p, values[p.Column]), hasNull || values[p.Column].IsNull()
	}
	return key, hasNull
}

// Entry returns a row's entry in one index, given its key in the clustered one.
func (t *Table) Entry(ix *Index, values []value.Value, rowKey string, scratch []byte) isolation.Entry {
	if ix == t.Indexes[0] {
		return isolation.Entry{Entry: mvcc.Entry{Key: rowKey, Value: string(t.AppendRow(scratch[:0], values))}, Unique: rowKey}
	}
	columns, hasNull := t.AppendKey(scratch[:0], ix, values)
	e := isolation.Entry{Entry: isolation.SecondaryEntry(columns, rowKey)}
	if ix.Unique && !hasNull {
		e.Unique = e.Key[:len(columns)]
	}
	return e
}

// RowNumberKey returns the key of a row in a hidden clustered index.
func RowNumberKey(n uint64) string { return string(value.AppendKey(nil, value.Uint(n), value.Binary)) }

// DescribeKey writes a row's values in an index as error messages show them.
func (t *Table) DescribeKey(ix *Index, values []value.Value) string {
	var text []byte
	for i, p := range ix.Parts {
		if i > 0 {
			text = append(text, '-')
		}
		if v := values[p.Column]; p.Prefix > 0 {
			text = append(text, t.Columns[p.Column].Type.Collation.Prefix(v.Str(), p.Prefix)...)
		} else {
			text = v.AppendText(text)
		}
	}
	return string(text)
}
