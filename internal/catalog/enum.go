package catalog

import (
	"slices"

	"github.com/isola/isola/internal/value"
)

// Type returns the type of the enum's values.
func (e Enum) Type() value.Type {
	members := make([]value.Member, len(e.Labels))
	for i, label := range e.Labels {
		members[i] = value.Member{Rank: e.Ranks[i], Label: label}
	}
	return value.NewEnum(uint32(e.Number), e.Name, members)
}

// WithLabel returns the enum with one more label, at a place among the others.
func (e Enum) WithLabel(at int, label string) Enum {
	around := slices.Concat([]string{""}, e.Ranks, []string{""})
	e.Ranks = slices.Insert(slices.Clone(e.Ranks), at, value.RankBetween(around[at], around[at+1]))
	e.Labels = slices.Insert(slices.Clone(e.Labels), at, label)
	return e
}

// IsTypeOf reports whether a column holds the enum's values, or arrays of them.
func (e Enum) IsTypeOf(c *Column) bool {
	return c.Type.Definition != "" && c.Type.Enum().Number() == uint32(e.Number)
}

// FindEnum returns the place in Enums of the first that a name, with or without its schema, means, or -1.
func (d *Database) FindEnum(name string, path []string) int {
	for _, schema := range path {
		if i := slices.IndexFunc(d.Enums, func(e Enum) bool { return e.Schema == schema && e.Name == name }); i >= 0 {
			return i
		}
	}
	return slices.IndexFunc(d.Enums, func(e Enum) bool { return e.Schema+"."+e.Name == name })
}

// WithCurrentEnums returns a table whose columns have their enum types as these now are. That is
// the same table if they already do.
func (d *Database) WithCurrentEnums(t *Table) *Table {
	current := t
	for i, c := range t.Columns {
		if c.Type.Definition == "" || d == nil {
			continue
		}
		at := slices.IndexFunc(d.Enums, func(e Enum) bool { return e.IsTypeOf(c) })
		if at < 0 || d.Enums[at].Type().Definition == c.Type.Definition {
			continue
		}
		if current == t {
			current = t.Clone()
			current.Link()
		}
		current.Columns[i].Type.Definition = d.Enums[at].Type().Definition
	}
	return current
}
