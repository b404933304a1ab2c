package mariadb

import (
	"fmt"
	"slices"
	"strings"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect/mariadb/syntax"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sql/plan"
	"github.com/isola/isola/internal/value"
)

// describeTable answers SHOW COLUMNS, SHOW INDEX and SHOW CREATE TABLE.
func describeTable(r *ast.Report, t *catalog.Table) (*expr.View, error) {
	switch {
	case r.Name == "INDEX":
		return showIndex(t), nil
	case r.Name == "COLUMNS" && r.Full:
		return list("Field", "Type", "Collation", "Null", "Key", "Default", "Extra", "Comment").Fill(func(add func(...any)) {
			for i, c := range t.Columns {
				add(c.Name, syntax.TypeName(c.Type), collationOf(c), nullable(c), keyRole(t, i), shownDefault(c), extra(c), c.Comment)
			}
		}), nil
	case r.Name == "COLUMNS":
		return list("Field", "Type", "Null", "Key", "Default", "Extra").Fill(func(add func(...any)) {
			for i, c := range t.Columns {
				add(c.Name, syntax.TypeName(c.Type), nullable(c), keyRole(t, i), shownDefault(c), extra(c))
			}
		}), nil
	}
	text, err := createStatement(t)
	return list("Table", "Create Table").Fill(func(add func(...any)) { add(t.Name.Table, text) }), err
}

func nullable(c *catalog.Column) string { return pick(c.NotNull, "NO", "YES") }

func collationOf(c *catalog.Column) any {
	return pick[any](c.Type.Collation == value.Binary || c.Type.Collation == value.ByUUID, nil, syntax.CollationNames[c.Type.Collation])
}

func keyRole(t *catalog.Table, column int) (role string) {
	if slices.ContainsFunc(t.Indexes[0].Parts, func(p catalog.Part) bool { return p.Column == column }) {
		return "PRI"
	}
	for _, ix := range t.Indexes[1:] {
		if ix.Parts[0].Column == column && role != "UNI" {
			role = pick(ix.Unique && len(ix.Parts) == 1, "UNI", "MUL")
		}
	}
	return role
}

func shownDefault(c *catalog.Column) any {
	if e, err := syntax.ParseExpr(c.Default); err == nil {
		if l, ok := e.(*ast.Literal); ok {
			return pick[any](l.Value.IsNull(), nil, l.Value.String())
		}
	}
	return orNull(c.Default)
}

func extra(c *catalog.Column) string {
	return pick(c.AutoIncrement, "auto_increment", pick(c.OnUpdate == "", "", "on update "+c.OnUpdate))
}

func declaredIndexes(t *catalog.Table) []*catalog.Index {
	return slices.DeleteFunc(slices.Clone(t.Indexes), (*catalog.Index).Hidden)
}

func showIndex(t *catalog.Table) *expr.View {
	l := list("Table", "#Non_unique", "Key_name", "#Seq_in_index", "Column_name", "Collation", "#Cardinality", "#Sub_part",
		"Packed", "Null", "Index_type", "Comment", "Index_comment", "Ignored")
	return l.Fill(func(add func(...any)) {
		for _, ix := range declaredIndexes(t) {
			for i, p := range ix.Parts {
				c := t.Columns[p.Column]
				add(t.Name.Table, pick(ix.Unique, 0, 1), ix.Name, i+1, c.Name, pick(p.Descending, "D", "A"), nil,
					pick[any](p.Prefix > 0, p.Prefix, nil), nil, pick(c.NotNull, "", "YES"), "BTREE", "", ix.Comment, "NO")
			}
		}
	})
}

func charsetClause(c value.Collation, charset, collate string) string {
	if c == value.Binary {
		return charset + "binary"
	}
	return charset + syntax.CharsetOf(c) + collate + syntax.CollationNames[c]
}

func commentClause(keyword, comment string) string {
	return pick(comment == "", "", keyword+syntax.QuoteString(comment))
}

func columnDefinition(t *catalog.Table, c *catalog.Column) string {
	text := syntax.QuoteName(c.Name) + " " + syntax.TypeName(c.Type)
	if collationOf(c) != nil && c.Type.Collation != t.Collation {
		text += charsetClause(c.Type.Collation, " CHARACTER SET ", " COLLATE ")
	}
	text += pick(c.NotNull, " NOT NULL", pick(c.Type.Zoned, " NULL", ""))
	switch e, _ := syntax.ParseExpr(c.Default); e.(type) {
	case nil:
		text += pick(c.NotNull, "", " DEFAULT NULL")
	case *ast.Literal:
		text += " DEFAULT " + c.Default
	default:
		text += " DEFAULT " + pick(c.Default[0] == '-' || strings.HasPrefix(c.Default, "current_timestamp"), c.Default, "("+c.Default+")")
	}
	text += pick(c.OnUpdate == "", "", " ON UPDATE "+c.OnUpdate) + pick(c.AutoIncrement, " AUTO_INCREMENT", "") + commentClause(" COMMENT ", c.Comment)
	for _, check := range t.Checks {
		text += pick(check.Column == c.Name, " CHECK ("+check.Expr+")", "")
	}
	return text
}

func indexDefinition(t *catalog.Table, ix *catalog.Index) string {
	var parts []string
	for _, p := range ix.Parts {
		parts = append(parts, syntax.QuoteName(t.Columns[p.Column].Name)+pick(p.Prefix > 0, fmt.Sprintf("(%d)", p.Prefix), "")+pick(p.Descending, " DESC", ""))
	}
	head := pick(ix.Primary, "PRIMARY KEY", pick(ix.Unique, "UNIQUE KEY ", "KEY ")+syntax.QuoteName(ix.Name))
	return head + " (" + strings.Join(parts, ",") + ")" + commentClause(" COMMENT ", ix.Comment)
}

func createStatement(t *catalog.Table) (string, error) {
	var lines []string
	for _, c := range t.Columns {
		lines = append(lines, columnDefinition(t, c))
	}
	for _, ix := range declaredIndexes(t) {
		lines = append(lines, indexDefinition(t, ix))
	}
	for _, fk := range t.ForeignKeys {
		lines = append(lines, foreignKeyDefinition(t, fk))
	}
	for _, check := range t.Checks {
		if check.Column == "" {
			lines = append(lines, "CONSTRAINT "+syntax.QuoteName(check.Name)+" CHECK ("+check.Expr+")")
		}
	}
	counter, err := t.Indexes[0].Data.Counter()
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("CREATE %sTABLE %s (\n  %s\n) ENGINE=InnoDB%s%s%s",
		pick(t.Temporary, "TEMPORARY ", ""), syntax.QuoteName(t.Name.Table), strings.Join(lines, ",\n  "),
		pick(t.AutoColumn() >= 0 && counter.Last() > 0, fmt.Sprint(" AUTO_INCREMENT=", counter.Last()+1), ""),
		charsetClause(t.Collation, " DEFAULT CHARSET=", " COLLATE="), commentClause(" COMMENT=", t.Comment)), nil
}

func accessType(a plan.Access) string {
	switch {
	case a.Merged != nil:
		return "index_merge"
	case a.Hashed && a.Method == plan.WholeTable:
		return "hash_ALL"
	case a.Method == plan.KeyUnique:
		return pick(a.Joined, "eq_ref", "const")
	}
	return map[plan.Method]string{plan.WholeTable: "ALL", plan.WholeIndex: "index", plan.KeyRange: "range", plan.KeyEqual: "ref"}[a.Method]
}

// Explain leaves key_len and rows NULL where it has nothing true to say: the planner uses neither.
func (*front) Explain(accesses []plan.Access) *expr.View {
	l := list("#id", "select_type", "table", "type", "possible_keys", "key", "key_len", "ref", "rows", "Extra")
	accesses = slices.SortedStableFunc(slices.Values(accesses), func(a, b plan.Access) int { return a.Block - b.Block })
	return l.Fill(func(add func(...any)) {
		if len(accesses) == 0 {
			add(1, "SIMPLE", nil, nil, nil, nil, nil, nil, nil, "No tables used")
		}
		for _, a := range accesses {
			kind := pick(accesses[0].Block == accesses[len(accesses)-1].Block, "SIMPLE", pick(a.Nested, "SUBQUERY", "PRIMARY"))
			var key any
			if a.Index != nil {
				key = a.Index.Name
			}
			if a.Merged != nil {
				key = strings.Join(a.Merged, ",")
			}
			notes := slices.DeleteFunc([]string{
				pick(a.Filtered, "Using where", ""), pick(a.Covering, "Using index", ""), pick(a.Sorted, "Using filesort", ""),
				pick(a.Hashed, "Using join buffer (flat, BNLH join)", ""),
			}, func(note string) bool { return note == "" })
			add(a.Block, kind, orNull(a.Alias), accessType(a), orNull(strings.Join(a.Candidates, ",")), key, nil,
				pick[any](a.Method >= plan.KeyEqual && !a.Joined, "const", nil), pick[any](a.Method == plan.KeyUnique, "1", nil), strings.Join(notes, "; "))
		}
	})
}
