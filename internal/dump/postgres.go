package dump

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/dialect/postgres/definition"
	"github.com/isola/isola/internal/dialect/postgres/function"
	"github.com/isola/isola/internal/dialect/postgres/system"
	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/value"
)

var (
	// A database's name is quoted in a connection string, that as an identifier, and that as psql's argument.
	connectionEscapes = strings.NewReplacer(`\`, `\\\\`, `'`, `\\''`, `"`, `""`, "\n", `\n`, "\r", `\r`)
	copyEscapes       = strings.NewReplacer(`\`, `\\`, "\t", `\t`, "\n", `\n`, "\r", `\r`)
)

// A pgDatabase writes one database, in one transaction.
type pgDatabase struct {
	*script
	print definition.Printer
}

func writePostgres(s *script) {
	// Without this, psql would take the rows of a COPY that failed for commands.
	s.write("\\set ON_ERROR_STOP on\n")
	s.statement("SET client_encoding = 'UTF8'")
	for _, d := range s.databases {
		if !s.alone {
			if d.Name != engine.Postgres.Database {
				s.statement("\nCREATE DATABASE ", definition.Quote(d.Name), " TEMPLATE template0 ENCODING 'UTF8'")
			}
			s.write(`\connect -reuse-previous=on '"dbname=''`, connectionEscapes.Replace(d.Name), `''"'`, "\n")
			s.statement("SET client_encoding = 'UTF8'")
		}
		pgDatabase{s, definition.Printer{Catalog: s.catalog, Database: d, Signature: function.Signature}}.database(d)
	}
}

func (p pgDatabase) database(d *catalog.Database) {
	p.statement("BEGIN")
	p.statement("SET LOCAL standard_conforming_strings = on")
	p.statement("SET LOCAL statement_timeout = 0")
	p.statement("SET LOCAL TimeZone = 'UTC'")
	if !p.alone {
		p.comment("DATABASE "+definition.Quote(d.Name), d.Comment)
	}
	p.namespaces(d)
	all := p.catalog.Tables(d.Name)
	tables := only(all, (*catalog.Table).IsBase)
	identities := map[catalog.Name]bool{}
	for _, t := range tables {
		for _, c := range t.Columns {
			identities[t.Name.Sibling(c.Sequence)] = c.Identity
		}
	}
	sequences := only(all, func(t *catalog.Table) bool { return t.Sequence != nil })
	for _, t := range sequences {
		if !identities[t.Name] {
			kind := map[int]string{2: "smallint", 4: "integer", 8: "bigint"}[t.Sequence.Size]
			p.statement("CREATE SEQUENCE ", definition.Qualified(t.Name), " AS ", kind, sequenceOptions(t.Sequence))
		}
	}
	// Each step needs only earlier ones, of whichever table, so references may form cycles.
	for _, step := range []func(*catalog.Table){p.table, p.sequenceUses, p.copy, p.indexes, p.lateConstraints} {
		for _, t := range tables {
			step(t)
		}
	}
	for _, t := range sequences {
		last, called, err := system.SequenceState(t)
		p.fail(err)
		p.statement(fmt.Sprintf("SELECT pg_catalog.setval(%s, %d, %t)", definition.Literal(definition.Qualified(t.Name)), last, called))
		p.comment("SEQUENCE "+definition.Qualified(t.Name), t.Comment)
	}
	for _, t := range views(all) {
		p.createView(t)
	}
	p.statement("\nCOMMIT")
}

func (p pgDatabase) comment(object, text string) {
	if text != "" {
		p.statement("COMMENT ON ", object, " IS ", definition.Literal(text))
	}
}

func (p pgDatabase) namespaces(d *catalog.Database) {
	var path []string
	for _, schema := range d.AllSchemas() {
		name := definition.Quote(schema.Name)
		if path = append(path, name); schema.Name != catalog.DefaultSchema {
			p.statement("CREATE SCHEMA ", name)
		}
		p.comment("SCHEMA "+name, schema.Comment)
	}
	if len(path) > 0 { // an extension's functions are called without its schema
		p.statement("SET LOCAL search_path = ", strings.Join(path, ", "))
	}
	for _, e := range d.Extensions {
		p.statement("CREATE EXTENSION IF NOT EXISTS ", definition.Quote(e.Name), " WITH SCHEMA ", definition.Quote(e.Schema))
	}
	for _, e := range d.Enums {
		name := p.print.Type(e.Type())
		p.statement("CREATE TYPE ", name, " AS ENUM (", strings.Join(each(e.Labels, definition.Literal), ", "), ")")
		p.comment("TYPE "+name, e.Comment)
	}
}

func sequenceOptions(s *catalog.Sequence) string {
	return fmt.Sprintf(" START WITH %d INCREMENT BY %d MINVALUE %d MAXVALUE %d%s", s.Start, s.Increment, s.Least, s.Greatest, when(s.Cycle, " CYCLE"))
}

// drawsNumbers reports whether a default may need a sequence that comes with a later table.
func drawsNumbers(c *catalog.Column) bool {
	return !c.Identity && strings.Contains(c.Default, "nextval(")
}

func (p pgDatabase) table(t *catalog.Table) {
	lines := each(t.DeclaredColumns(), func(c *catalog.Column) string { return p.column(t, c) })
	for _, check := range t.Checks {
		if !check.NotValid {
			lines = append(lines, "CONSTRAINT "+definition.Quote(check.Name)+" "+p.print.Check(t, check))
		}
	}
	p.statement("\nCREATE TABLE ", definition.Qualified(t.Name), " (\n    ", strings.Join(lines, ",\n    "), "\n)")
	p.describe("TABLE ", t)
}

func (p pgDatabase) column(t *catalog.Table, c *catalog.Column) string {
	text := definition.Quote(c.Name) + " " + p.print.Type(c.Type)
	switch {
	case c.Identity:
		sequence := p.catalog.Table(t.Name.Sibling(c.Sequence))
		text += " GENERATED " + when(c.Always, "ALWAYS") + when(!c.Always, "BY DEFAULT") +
			" AS IDENTITY (SEQUENCE NAME " + definition.Qualified(sequence.Name) + sequenceOptions(sequence.Sequence) + ")"
	case c.Generated != "":
		text += " GENERATED ALWAYS AS (" + p.print.Default(t, c) + ")" + when(!c.Virtual, " STORED")
	case c.Default != "" && !drawsNumbers(c):
		text += " DEFAULT (" + p.print.Default(t, c) + ")"
	}
	return text + when(c.NotNull, " NOT NULL")
}

func (p pgDatabase) describe(kind string, t *catalog.Table) {
	p.comment(kind+definition.Qualified(t.Name), t.Comment)
	for _, c := range t.Columns {
		p.comment("COLUMN "+definition.Qualified(t.Name)+"."+definition.Quote(c.Name), c.Comment)
	}
}

func (p pgDatabase) sequenceUses(t *catalog.Table) {
	table := definition.Qualified(t.Name)
	for _, c := range t.Columns {
		if drawsNumbers(c) {
			p.statement("ALTER TABLE ", table, " ALTER COLUMN ", definition.Quote(c.Name), " SET DEFAULT ", p.print.Default(t, c))
		}
		if c.Sequence != "" && !c.Identity {
			p.statement("ALTER SEQUENCE ", definition.Qualified(t.Name.Sibling(c.Sequence)), " OWNED BY ", table, ".", definition.Quote(c.Name))
		}
	}
}

func (p pgDatabase) copy(t *catalog.Table) {
	columns := given(t)
	p.statement("\nCOPY ", definition.Qualified(t.Name), when(len(columns) > 0, " ("+columnList(columns, definition.Quote)+")"), " FROM stdin")
	var text []byte
	p.rows(t, columns, func(line []byte, row []value.Value) []byte {
		for i, v := range row {
			if line = append(line, when(i > 0, "\t")...); v.IsNull() {
				line = append(line, `\N`...)
				continue
			}
			text = datum.AppendText(text[:0], v, columns[i].Type, time.UTC)
			line = append(line, copyEscapes.Replace(string(text))...)
		}
		return append(line, '\n')
	})
	p.write(when(p.err == nil, "\\.\n"))
}

func (p pgDatabase) addConstraint(t *catalog.Table, name, body string) {
	p.statement("ALTER TABLE ", definition.Qualified(t.Name), " ADD CONSTRAINT ", definition.Quote(name), " ", body)
}

func (p pgDatabase) describeConstraint(t *catalog.Table, name, text string) {
	p.comment("CONSTRAINT "+definition.Quote(name)+" ON "+definition.Qualified(t.Name), text)
}

func (p pgDatabase) indexes(t *catalog.Table) {
	for _, ix := range slices.DeleteFunc(slices.Clone(t.Indexes), (*catalog.Index).Hidden) {
		if ix.Primary || ix.Constraint {
			p.addConstraint(t, ix.Name, definition.Key(t, ix))
			p.describeConstraint(t, ix.Name, ix.Comment)
		} else {
			p.statement(p.print.Index(t, ix))
			p.comment("INDEX "+definition.Qualified(t.Name.Sibling(ix.Name)), ix.Comment)
		}
	}
}

// lateConstraints adds those that the rows could not have been loaded under.
func (p pgDatabase) lateConstraints(t *catalog.Table) {
	for _, check := range t.Checks {
		if check.NotValid {
			p.addConstraint(t, check.Name, p.print.Check(t, check))
		}
		p.describeConstraint(t, check.Name, check.Comment)
	}
	for _, fk := range t.ForeignKeys {
		p.addConstraint(t, fk.Name, p.print.ForeignKey(fk))
		p.describeConstraint(t, fk.Name, fk.Comment)
	}
}

func (p pgDatabase) createView(t *catalog.Table) {
	query, err := p.print.View(t)
	p.fail(err)
	p.statement("\nCREATE VIEW ", definition.Qualified(t.Name), when(len(t.Columns) > 0, " ("+columnList(t.Columns, definition.Quote)+")"),
		when(t.View.Invoker, " WITH (security_invoker = true)"), " AS", strings.TrimSuffix(query, ";"),
		when(t.View.CheckOption != "", " WITH "+t.View.CheckOption+" CHECK OPTION"))
	p.describe("VIEW ", t)
}
