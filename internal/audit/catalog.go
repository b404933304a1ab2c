package audit

import (
	"fmt"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/mvcc"
	"github.com/isola/isola/internal/sql/exec"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

// maxListed is the most faults of one table that a report lists.
const maxListed = 10

// A Report is the outcome of an audit.
type Report struct {
	Tables, Rows int
	// Faults are damage.
	Faults []string
	// Orphans tells of rows that break a foreign key, which SQL allows while its checks are off.
	Orphans []string
}

// Catalog audits every table. One that cannot be read is a fault, and the audit goes on.
func Catalog(c *catalog.Catalog, view mvcc.View, language expr.Language) (r Report) {
	owners := map[mvcc.ID]catalog.Name{}
	for _, t := range c.AllTables() {
		found := 0
		fault := func(format string, args ...any) {
			if found++; found <= maxListed {
				r.Faults = append(r.Faults, t.Name.String()+": "+fmt.Sprintf(format, args...))
			}
		}
		if c.Database(t.Name.Database) == nil {
			fault("its database does not exist")
		}
		for _, ix := range t.Indexes {
			if other, taken := owners[ix.ID]; taken {
				fault("index %s shares its entries with one of %s", ix.Name, other)
			}
			owners[ix.ID] = t.Name
		}
		rows, err := Table(t, t.Name.Table, view, true, fault)
		for i := 0; i < len(t.ForeignKeys) && err == nil && found == 0; i++ {
			key := t.ForeignKeys[i]
			err = r.findOrphans(exec.NewReference(language, key, c.Table(key.Parent), t), view)
		}
		if err != nil {
			fault("%v", err)
		}
		if found > maxListed {
			r.Faults = append(r.Faults, fmt.Sprintf("%s: and %d more", t.Name, found-maxListed))
		}
		if r.Rows += rows; t.IsBase() {
			r.Tables++
		}
	}
	return r
}

func (r *Report) findOrphans(reference *exec.Reference, view mvcc.View) error {
	t, key := reference.Child, reference.Key
	if reference.Parent != nil && reference.ParentIndex == nil {
		r.Orphans = append(r.Orphans, fmt.Sprintf("%s: its foreign key refers to no key of %s", t.Name, key.Parent))
		return nil
	}
	exists := func(s *isolation.Scan, span isolation.Span) error {
		found, err := s.Index.Data.Any(span.Range, view)
		if found {
			_, err = s.Match(isolation.Row{})
		}
		return err
	}
	values, orphans := make([]value.Value, len(t.Columns)), 0
	err := t.Indexes[0].Data.Each(mvcc.Everything, view, func(row mvcc.Entry) error {
		t.Decode(row.Value, values, t.Fields)
		orphan, err := reference.IsOrphan(exists, values)
		if orphan {
			orphans++
		}
		return err
	})
	if orphans > 0 && err == nil {
		r.Orphans = append(r.Orphans, fmt.Sprintf("%s: rows whose %v has no parent in %s: %d", t.Name, key.Columns, key.Parent, orphans))
	}
	return err
}
