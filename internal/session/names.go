package session

import (
	"cmp"
	"slices"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/lock"
	"github.com/isola/isola/internal/sqlerr"
)

func resourceOf(name catalog.Name) lock.Resource {
	return isolation.TableResource(name.Database, name.Local())
}

// qualify completes a name. A temporary table comes before the search path.
func (s *Session) qualify(name catalog.Name, database string) (catalog.Name, error) {
	own := name
	if own.Database = cmp.Or(name.Database, database); own.Database == "" {
		return name, sqlerr.NoDatabase
	}
	if s.values.SearchPath == nil || s.temporary[own] != nil {
		return own, nil
	}
	resolved, ok := s.catalog().Resolve(name, database, s.searchPath())
	if !ok {
		return own, sqlerr.UnknownTable.New(database, name.Table)
	}
	return resolved, nil
}

// userSchema stands in a search path for the schema named as the session's user.
const userSchema = "$user"

func (s *Session) searchPath() []string {
	path := slices.Clone(s.values.SearchPath)
	for i, schema := range path {
		if schema == userSchema {
			path[i] = s.roleName()
		}
	}
	if s.account().IsSuper() {
		return path
	}
	role := s.role()
	return slices.DeleteFunc(path, func(schema string) bool { return role.RequireOnSchema(schema, catalog.Usage) != nil })
}

func (h host) Resolve(name catalog.Name) (catalog.Name, error) {
	return h.qualify(name, h.info.Database)
}

func (h host) Schemas() (schemas []string) {
	database := h.catalog().Database(h.info.Database)
	for _, schema := range h.searchPath() {
		if database.HasSchema(schema) && !slices.Contains(schemas, schema) {
			schemas = append(schemas, schema)
		}
	}
	return schemas
}
