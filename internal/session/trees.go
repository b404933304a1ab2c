package session

import "github.com/isola/isola/internal/sql/ast"

// maxTrees bounds a set of Trees.
const maxTrees = 1024

// Trees lets short-lived instances of one engine parse each statement once between them. Only one
// of their sessions may run at a time. The zero value is ready.
type Trees struct{ known map[treeKey]ast.Statement }

// A treeKey is all that parsing depends on.
type treeKey struct {
	text, database string
	mode           uint64
}

// parseScanned returns the tree of the statement that has just been scanned, given its key.
func (s *Session) parseScanned(key []byte) (ast.Statement, error) {
	trees := s.instance.trees
	if trees == nil || len(key) == 0 {
		return s.front.Parse()
	}
	if tree := trees.known[treeKey{string(key), s.info.Database, s.values.Mode}]; tree != nil {
		return tree, nil
	}
	tree, err := s.front.Parse()
	switch tree.(type) {
	case *ast.Query, *ast.Insert, *ast.Update, *ast.Delete, *ast.Begin, *ast.End: // which nothing edits
		if trees.known == nil || len(trees.known) == maxTrees {
			trees.known = map[treeKey]ast.Statement{}
		}
		if err == nil {
			trees.known[treeKey{string(key), s.info.Database, s.values.Mode}] = tree
		}
	}
	return tree, err
}
