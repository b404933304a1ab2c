package ddl

import (
	"cmp"
	"slices"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

const (
	primaryName = "PRIMARY"
	hiddenName  = "GEN_CLUST_INDEX"
	maxKeyBytes = 3072
	maxKeyParts = 32
	maxKeys     = 64
)

// A key is an index being edited, with the column of each part.
type key struct {
	*catalog.Index
	columns []*catalog.Column
}

func keysIn(t *catalog.Table) (keys []*key) {
	for _, ix := range t.Indexes {
		if k := (&key{Index: ix}); !ix.Hidden() {
			for _, p := range ix.Parts {
				k.columns = append(k.columns, t.Columns[p.Column])
			}
			keys = append(keys, k)
		}
	}
	return keys
}

func (e *editor) hasKey(name string) bool {
	return slices.ContainsFunc(e.keys, func(k *key) bool { return e.t.SameName(k.Name, name) })
}

func (e *editor) checkKeyName(name string) error {
	if e.t.SameName(name, primaryName) {
		return sqlerr.BadName.New("index", name)
	}
	if e.hasKey(name) {
		return sqlerr.DuplicateIndex.New(name)
	}
	return e.checkName("index", name)
}

func (e *editor) addIndex(a *ast.AddIndex, implicit bool) error {
	k := &key{Index: &catalog.Index{Name: a.Name, Primary: a.Primary, Unique: a.Unique || a.Primary, Implicit: implicit, Comment: a.Comment}}
	for _, p := range a.Parts {
		column, err := e.column(p.Column)
		if err != nil {
			return sqlerr.UnknownKeyColumn.New(p.Column)
		}
		if slices.Contains(k.columns, column) {
			return sqlerr.DuplicateColumn.New(p.Column)
		}
		if p.Prefix > 0 && (column.Type.Kind != value.KindString || p.Prefix > column.Type.Length) {
			return sqlerr.BadKeyPrefix
		}
		k.columns, k.Parts = append(k.columns, column), append(k.Parts, catalog.Part{Prefix: p.Prefix, Descending: p.Descending})
	}
	without(&e.keys, func(other *key) bool { return other.Implicit && k.leadsWith(other.columns) })
	switch first := k.columns[0].Name; {
	case a.Primary && e.hasKey(primaryName):
		return e.excuse(a.IfNotExists, sqlerr.MultiplePrimary)
	case a.Primary:
		k.Name = primaryName
	case a.Name != "":
		if err := e.checkKeyName(a.Name); err != nil {
			return e.excuse(a.IfNotExists && e.hasKey(a.Name), err)
		}
	case e.checkKeyName(first) == nil:
		k.Name = first
	default:
		k.Name = freeName(first+"_", 2, e.hasKey)
	}
	e.keys = append(e.keys, k)
	return nil
}

func (k *key) leadsWith(columns []*catalog.Column) bool {
	n := len(columns)
	return len(k.columns) >= n && slices.Equal(k.columns[:n], columns) && !slices.ContainsFunc(k.Parts[:n], isPrefix)
}

func isPrefix(p catalog.Part) bool { return p.Prefix > 0 }

func (e *editor) renameIndex(r *ast.Rename) error {
	i := slices.IndexFunc(e.keys, func(k *key) bool { return e.t.SameName(k.Name, r.From) && !k.Primary })
	if i < 0 {
		return sqlerr.UnknownIndex.New(r.From, e.t.Name.Table)
	}
	if err := e.checkKeyName(r.To); err != nil {
		return err
	}
	e.keys[i].Name = r.To
	return nil
}

// rank orders keys as InnoDB does. One of the first two ranks can be the clustered index.
func (k *key) rank() int {
	switch {
	case k.Primary:
		return 0
	case !k.Unique:
		return 3
	case k.Long || slices.ContainsFunc(k.columns, func(c *catalog.Column) bool { return !c.NotNull }) || slices.ContainsFunc(k.Parts, isPrefix):
		return 2
	}
	return 1
}

// settleKeys gives the table its list of indexes. A new clustered index means a rewrite.
func (e *editor) settleKeys() error {
	for _, k := range e.keys {
		if err := e.settleParts(k); err != nil {
			return err
		}
	}
	if without(&e.keys, func(k *key) bool { return len(k.Parts) == 0 }); len(e.keys) > maxKeys {
		return sqlerr.TooManyKeys.New("keys", maxKeys)
	}
	if e.ignore && slices.ContainsFunc(e.keys, func(k *key) bool { return k.Unique && k.Data == nil }) {
		e.rewrite = true // rows may have to go
	}
	byRank := slices.SortedStableFunc(slices.Values(e.keys), func(a, b *key) int { return a.rank() - b.rank() })
	clustered := &catalog.Index{Name: hiddenName}
	if len(byRank) > 0 && byRank[0].rank() <= 1 {
		clustered = byRank[0].Index
	} else if e.old != nil && e.old.Indexes[0].Hidden() {
		clustered.Data = e.old.Indexes[0].Data
	}
	if e.rewrite = e.rewrite || clustered.Data != e.old.Indexes[0].Data; e.rewrite {
		e.keys = byRank
	}
	e.t.Indexes = []*catalog.Index{clustered}
	for _, k := range e.keys {
		if k.Index != clustered {
			e.t.Indexes = append(e.t.Indexes, k.Index)
		}
	}
	e.t.Link()
	return e.checkAutoColumn()
}

func (e *editor) settleParts(k *key) error {
	var parts []catalog.Part
	var columns []*catalog.Column
	size, unbounded := 0, false
	for i, c := range k.columns {
		p := k.Parts[i]
		if p.Column = slices.Index(e.t.Columns, c); p.Column < 0 {
			k.Data = nil
			continue
		}
		if c.Type.Kind != value.KindString || p.Prefix >= c.Type.Length && !c.Type.Large {
			p.Prefix = 0
		}
		if c.Type.Large && p.Prefix == 0 && k.Primary {
			return sqlerr.KeyNeedsLength.New(c.Name)
		}
		if !k.Unique {
			p.Prefix = e.fitPrefix(c, p.Prefix)
		}
		if p.Prefix != k.Parts[i].Prefix {
			k.Data = nil
		}
		unbounded = unbounded || c.Type.Large && p.Prefix == 0
		parts, columns, size = append(parts, p), append(columns, c), size+keyBytes(c, p.Prefix)
	}
	k.Long = k.Unique && !k.Primary && (unbounded || size > maxKeyBytes)
	switch {
	case k.Unique && len(parts) > 0 && len(parts) < len(k.Parts): // it would become a stricter key
		gone := slices.IndexFunc(k.columns, func(c *catalog.Column) bool { return !slices.Contains(columns, c) })
		return sqlerr.UnknownKeyColumn.New(k.columns[gone].Name)
	case size > maxKeyBytes && !k.Long:
		return sqlerr.KeyTooLong.New(maxKeyBytes)
	case len(parts) > maxKeyParts:
		return sqlerr.TooManyKeys.New("key parts", maxKeyParts)
	}
	k.Parts, k.columns = parts, columns
	return nil
}

// fitPrefix returns the prefix of a column that a key can hold, if it need not be unique.
func (e *editor) fitPrefix(c *catalog.Column, prefix int) int {
	if c.Type.Large && prefix == 0 {
		prefix = c.Type.Length
	}
	if keyBytes(c, prefix) <= maxKeyBytes {
		return prefix
	}
	e.State.Note(sqlerr.KeyTooLong.New(maxKeyBytes))
	return maxKeyBytes / c.Type.Collation.CharBytes()
}

func keyBytes(c *catalog.Column, prefix int) int {
	if c.Type.Kind != value.KindString {
		return columnBytes(c)
	}
	return cmp.Or(prefix, c.Type.Length) * c.Type.Collation.CharBytes()
}

func (e *editor) checkAutoColumn() error {
	for i, c := range e.t.Columns {
		switch {
		case !c.AutoIncrement:
		case !c.Type.Kind.IsInteger():
			return sqlerr.BadColumnSpec.New(c.Name)
		case i != e.t.AutoColumn() || e.t.IndexOn([]string{c.Name}) == nil:
			return sqlerr.BadAutoColumn
		}
	}
	return nil
}
