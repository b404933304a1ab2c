package mariadb

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect/mariadb/definition"
	"github.com/isola/isola/internal/dialect/mariadb/syntax"
	"github.com/isola/isola/internal/mvcc"
	"github.com/isola/isola/internal/value"
)

var tableViews = map[string]systemView{
	"TABLES": {ofTable: (*tableReader).status, columns: `TABLE_CATALOG TABLE_SCHEMA TABLE_NAME TABLE_TYPE ENGINE #VERSION ROW_FORMAT #TABLE_ROWS
		#AVG_ROW_LENGTH #DATA_LENGTH #MAX_DATA_LENGTH #INDEX_LENGTH #DATA_FREE #AUTO_INCREMENT @CREATE_TIME @UPDATE_TIME @CHECK_TIME
		TABLE_COLLATION #CHECKSUM CREATE_OPTIONS TABLE_COMMENT #MAX_INDEX_LENGTH TEMPORARY`},
	"COLUMNS": {ofTable: (*tableReader).columns, columns: `TABLE_CATALOG TABLE_SCHEMA TABLE_NAME COLUMN_NAME #ORDINAL_POSITION COLUMN_DEFAULT
		IS_NULLABLE DATA_TYPE #CHARACTER_MAXIMUM_LENGTH #CHARACTER_OCTET_LENGTH #NUMERIC_PRECISION #NUMERIC_SCALE #DATETIME_PRECISION
		CHARACTER_SET_NAME COLLATION_NAME COLUMN_TYPE COLUMN_KEY EXTRA PRIVILEGES COLUMN_COMMENT IS_GENERATED GENERATION_EXPRESSION`},
	"STATISTICS": {ofTable: (*tableReader).indexes, columns: `TABLE_CATALOG TABLE_SCHEMA TABLE_NAME #NON_UNIQUE INDEX_SCHEMA INDEX_NAME
		#SEQ_IN_INDEX COLUMN_NAME COLLATION #CARDINALITY #SUB_PART PACKED NULLABLE INDEX_TYPE COMMENT INDEX_COMMENT IGNORED`},
	"VIEWS": {ofTable: (*tableReader).viewDefinition, columns: `TABLE_CATALOG TABLE_SCHEMA TABLE_NAME VIEW_DEFINITION CHECK_OPTION IS_UPDATABLE
		DEFINER SECURITY_TYPE CHARACTER_SET_CLIENT COLLATION_CONNECTION ALGORITHM`},
}

const (
	engineName = "InnoDB"
	// formatVersion is the usual one of MariaDB's table definitions.
	formatVersion = 10
	// maxCountedRows bounds what a listing reads of each table. There are no statistics to go by.
	maxCountedRows = 10_000

	columnRights = catalog.Select | catalog.Insert | catalog.Update | catalog.References
	viewRights   = catalog.Select | catalog.ShowView
)

func tableType(t *catalog.Table) string {
	return pick(isSystem(t), "SYSTEM VIEW", pick(t.View != nil, "VIEW", "BASE TABLE"))
}

// status leaves sizes and times NULL, since they are not kept.
func (r *tableReader) status(t *catalog.Table, add adder) {
	if t.View != nil {
		add(catalogName, t.Name.Database, t.Name.Table, tableType(t), nil, nil, nil, nil, nil, nil, nil, nil, nil, nil, nil, nil, nil,
			nil, nil, nil, pick(isSystem(t), "", "VIEW"), nil, nil)
		return
	}
	var next uint64
	var rows int
	if next, r.err = definition.NextID(t); r.err == nil && (r.view.Uses("TABLE_ROWS") || r.view.Uses("Rows")) {
		rows, r.err = t.Indexes[0].Data.Count(mvcc.Range{High: mvcc.End}, maxCountedRows+1)
	}
	add(catalogName, t.Name.Database, t.Name.Table, tableType(t), engineName, formatVersion, "Dynamic", pick[any](rows > maxCountedRows, nil, rows),
		nil, nil, nil, nil, nil, orNull(int(min(next, math.MaxInt64))), nil, nil, nil, syntax.CollationNames[t.Collation], nil, "", t.Comment, nil, "N")
}

func (r *tableReader) columns(t *catalog.Table, add adder) {
	rights := r.columnRights(t)
	if rights == "" {
		return
	}
	for i, c := range t.Columns {
		full := syntax.TypeName(c.Type)
		bare := full[:strings.IndexAny(full+" ", "( ")]
		initial, _ := definition.Default(c)
		characters, bytes := stringLengths(c.Type)
		precision, scale := digits(c.Type)
		add(catalogName, t.Name.Database, t.Name.Table, c.Name, i+1, orNull(initial), yesNo(!c.NotNull), bare, characters, bytes, precision, scale,
			pick[any](c.Type.Kind == value.KindDateTime || c.Type.Kind == value.KindTime, c.Type.Scale, nil),
			pick[any](definition.IsText(c.Type), syntax.CharsetOf(c.Type.Collation), nil), collationOf(c), full, keyRole(t, i), extra(c), rights,
			c.Comment, pick(c.Generated == "", "NEVER", "ALWAYS"), orNull(c.Generated))
	}
}

func (f *front) columnRights(t *catalog.Table) string {
	return strings.ToLower(strings.ReplaceAll((f.rights(t) & columnRights).String(), " ", ""))
}

func stringLengths(t value.Type) (characters, bytes any) {
	n := t.Length
	switch {
	case t.Kind != value.KindString || t.Collation == value.ByUUID:
		return nil, nil
	case t.Large:
		n = pick(n == math.MaxInt32, math.MaxUint32, n)
		return n, n
	case t.Name == value.NameSet:
		n = utf8.RuneCountInString(strings.Join(t.Members.Labels(), ","))
	case t.Name == value.NameEnum:
		n = 0
		for _, label := range t.Members.Labels() {
			n = max(n, utf8.RuneCountInString(label))
		}
	}
	return n, n * t.Collation.CharBytes()
}

var integerDigits = [...]int{1: 3, 2: 5, 3: 7, 4: 10, 8: 19}

func digits(t value.Type) (precision, scale any) {
	switch {
	case t.Name == value.NameBit:
		return t.Width, nil
	case t.Name == value.NameYear || !t.Kind.IsNumber():
		return nil, nil
	case t.Kind.IsInteger():
		return integerDigits[t.Size] + pick(t.Kind == value.KindUint && t.Size == 8, 1, 0), 0
	case t.Kind == value.KindDecimal:
		return t.Length, t.Scale
	case t.Width > 0:
		return t.Width, t.Scale
	}
	return pick(t.Size == 4, 12, 22), nil
}

func collationOf(c *catalog.Column) any {
	return pick[any](definition.IsText(c.Type), syntax.CollationNames[c.Type.Collation], nil)
}

func keyRole(t *catalog.Table, column int) (role string) {
	for i, ix := range t.Indexes {
		switch {
		case i == 0 && slices.ContainsFunc(ix.Parts, func(p catalog.Part) bool { return p.Column == column }):
			return "PRI"
		case i > 0 && ix.Parts[0].Column == column && role != "UNI":
			role = pick(ix.Unique && len(ix.Parts) == 1, "UNI", "MUL")
		}
	}
	return role
}

func extra(c *catalog.Column) string {
	switch {
	case c.AutoIncrement:
		return "auto_increment"
	case c.Generated != "":
		return definition.Storage(c) + " GENERATED"
	}
	return pick(c.OnUpdate == "", "", "on update "+c.OnUpdate)
}

func (*tableReader) indexes(t *catalog.Table, add adder) {
	for _, ix := range definition.Indexes(t) {
		for i, p := range ix.Parts {
			c := t.Columns[p.Column]
			add(catalogName, t.Name.Database, t.Name.Table, !ix.Unique, t.Name.Database, ix.Name, i+1, c.Name, pick(p.Descending, "D", "A"), nil,
				orNull(p.Prefix), nil, pick(c.NotNull, "", "YES"), "BTREE", "", ix.Comment, "NO")
		}
	}
}

func (r *tableReader) viewDefinition(t *catalog.Table, add adder) {
	if v := t.View; v != nil && !isSystem(t) {
		mayRead := r.rights(t)&viewRights == viewRights || v.Definer == r.host.Info().Account
		add(catalogName, t.Name.Database, t.Name.Table, pick(mayRead, definition.Query(r.host.Catalog(), t), ""), cmp.Or(v.CheckOption, "NONE"), yesNo(v.Updatable),
			v.Definer.User+"@"+v.Definer.Host, definition.Security(v), defaultCharset, defaultCollation, definition.Algorithm(v))
	}
}
