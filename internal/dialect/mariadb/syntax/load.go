package syntax

import (
	"slices"
	"strings"

	"github.com/isola/isola/internal/delimited"
	"github.com/isola/isola/internal/sql/ast"
)

func (c *cursor) load() ast.Statement {
	if !c.accept("DATA") {
		unsupported("LOAD " + c.keyword(c.i))
	}
	_ = c.accept("LOW_PRIORITY") || c.accept("CONCURRENT") // neither means anything to InnoDB
	refuseIf(!c.accept("LOCAL"), "LOAD DATA without LOCAL")
	c.expect("INFILE")
	s := &ast.Load{File: c.string(), Replace: c.accept("REPLACE")}
	_ = s.Replace || c.accept("IGNORE")
	c.expect("INTO", "TABLE")
	s.Table = c.tableName()
	refuseIf(c.is(c.i, "PARTITION"), "partitions")
	if c.accept("CHARACTER", "SET") || c.accept("CHARSET") {
		name := Charset(c.nameOrString())
		refuseIf(!slices.Contains([]string{"utf8mb4", "utf8mb3", "ascii", "binary"}, name), "a file in "+name)
		s.Binary = name == "binary"
	}
	s.Format = c.fileFormat()
	if c.accept("IGNORE") {
		if s.SkipLines = c.integer(); !c.accept("ROWS") {
			c.expect("LINES")
		}
	}
	if !c.accept("(", ")") && c.accept("(") {
		c.list(func() {
			if c.accept("@") {
				s.Fields = append(s.Fields, &ast.Variable{Scope: ast.ScopeUser, Name: strings.ToLower(c.nameOrString())})
			} else {
				s.Fields = append(s.Fields, &ast.Column{Name: c.name()})
			}
		})
		c.expect(")")
	}
	if c.accept("SET") {
		c.list(func() {
			column := &ast.Column{Name: c.name()}
			c.expect("=")
			s.Set = append(s.Set, ast.Assignment{Column: column, Value: c.expression()})
		})
	}
	return s
}

func (c *cursor) fileFormat() delimited.Format {
	f := delimited.Format{FieldEnd: "\t", LineEnd: "\n", Escape: `\`}
	option := func(word string, to *string) bool {
		found := c.accept(word, "BY")
		if found {
			*to = c.string()
		}
		return found
	}
	for more := c.accept("FIELDS") || c.accept("COLUMNS"); more; {
		c.accept("OPTIONALLY") // it matters only to writing
		more = option("TERMINATED", &f.FieldEnd) || option("ENCLOSED", &f.Quote) || option("ESCAPED", &f.Escape)
	}
	for more := c.accept("LINES"); more; {
		more = option("TERMINATED", &f.LineEnd) || option("STARTING", &f.LineStart)
	}
	refuseIf(f.FieldEnd == "" || f.LineEnd == "" || f.FieldEnd == f.LineEnd, "terminators that are empty or alike")
	refuseIf(len(f.Quote) > 1 || len(f.Escape) > 1, "a quote or an escape of several bytes")
	refuseIf(max(len(f.FieldEnd), len(f.LineEnd), len(f.LineStart)) > delimited.MaxTerminator, "terminators of over 255 bytes")
	return f
}
