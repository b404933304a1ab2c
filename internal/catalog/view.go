package catalog

import "slices"

// A View is a named query.
type View struct {
	// Query is SQL in the engine's dialect. Its names mean what Sources says.
	Query   string   `json:"query"`
	Sources []Source `json:"sources,omitempty"`
	// Outputs holds the names that Query gives its columns, which need not be the view's.
	Outputs []string `json:"outputs,omitempty"`
	// CheckOption is "LOCAL" or "CASCADED" if the rows written through it must stay in it.
	CheckOption string `json:"check_option,omitempty"`
	// Definer's rights are used for its sources, unless Invoker is set. Trusted stands for all
	// rights: those of the program that opened the data, which has no account.
	Definer AccountID `json:"definer"`
	Invoker bool      `json:"invoker,omitempty"`
	Trusted bool      `json:"trusted,omitempty"`
	// Algorithm is "MERGE", "TEMPTABLE" or empty. The second keeps conditions and writes from its tables.
	Algorithm string `json:"algorithm,omitempty"`
	// Updatable is set if rows can be written through it.
	Updatable bool `json:"updatable,omitempty"`
}

// A Source is a table or a view as a view's query knows it, whatever has been renamed or added since.
type Source struct {
	Written Name           `json:"written"`
	Name    Name           `json:"name"`
	Columns []SourceColumn `json:"columns"`
}

// A SourceColumn is a column that a Source had when the view was made.
type SourceColumn struct {
	Written string `json:"written"`
	Name    string `json:"name"`
	Used    bool   `json:"used,omitempty"`
}

// Column returns what the view knows of the column that now has a name, or nil if that is new to it.
func (s Source) Column(name string) (known *SourceColumn) {
	for i, c := range s.Columns {
		// An unused column may have been dropped, and its name given to another.
		if c.Name == name && (known == nil || c.Used) {
			known = &s.Columns[i]
		}
	}
	return known
}

// Matches reports whether a table still has just the columns that the view knows, by those names.
func (s Source) Matches(t *Table) bool {
	return slices.EqualFunc(s.Columns, t.DeclaredColumns(), func(known SourceColumn, c *Column) bool {
		return known.Written == c.Name && known.Name == c.Name
	})
}

// DeclaredColumns returns those that are not hidden.
func (t *Table) DeclaredColumns() []*Column {
	return slices.DeleteFunc(slices.Clone(t.Columns), func(c *Column) bool { return c.Hidden })
}

func (v *View) clone() *View {
	if v == nil {
		return nil
	}
	c := *v
	c.Sources = slices.Clone(v.Sources)
	for i := range c.Sources {
		c.Sources[i].Columns = slices.Clone(c.Sources[i].Columns)
	}
	return &c
}

// Reads reports whether the view uses a table or, unless column is empty, that column of it.
func (v *View) Reads(table Name, column string) bool {
	return v != nil && slices.ContainsFunc(v.Sources, func(s Source) bool {
		return s.Name == table && (column == "" || slices.ContainsFunc(s.Columns, func(c SourceColumn) bool { return c.Used && c.Name == column }))
	})
}

// IsBase reports whether it is a table of rows, as opposed to a view or a sequence.
func (t *Table) IsBase() bool { return t.View == nil && t.Sequence == nil }

// DeclaredParts returns an index's parts without the one that stands for its predicate.
func (ix *Index) DeclaredParts() []Part {
	if ix.Unique && ix.Where != "" {
		return ix.Parts[:len(ix.Parts)-1]
	}
	return ix.Parts
}

// Indexed reports whether the column only holds an expression for an index.
func (c *Column) Indexed() bool { return c.Hidden && c.Generated != "" }
