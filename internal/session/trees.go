package session

import (
	"github.com/isola/isola/internal/dialect"
	"github.com/isola/isola/internal/sql/ast"
)

// maxTrees bounds a set of Trees.
const maxTrees = 1024

// Trees lets short-lived instances of one engine parse each statement once between them. Only one
// of their sessions may run at a time. The zero value is ready.
type Trees struct{ known map[treeKey]parsed }

// A treeKey is all that parsing depends on.
type treeKey struct {
	text, database string
	mode           uint64
}

type parsed struct {
	tree ast.Statement
	tag  string
}

// parseScanned returns the tree and the tag of the statement that has just been scanned.
func (s *Session) parseScanned(scanned *dialect.Scanned) (ast.Statement, string, error) {
	trees, key := s.instance.trees, treeKey{database: s.info.Database, mode: s.values.Mode}
	if trees != nil {
		key.text = string(scanned.Key)
		if p, found := trees.known[key]; found {
			return p.tree, p.tag, nil
		}
	}
	tree, err := s.front.Parse()
	if err != nil || key.text == "" {
		return tree, scanned.Tag, err
	}
	switch tree.(type) {
	case *ast.Query, *ast.Insert, *ast.Update, *ast.Delete, *ast.Begin, *ast.End: // which nothing edits
		if trees.known == nil || len(trees.known) == maxTrees {
			trees.known = map[treeKey]parsed{}
		}
		trees.known[key] = parsed{tree, scanned.Tag}
	}
	return tree, scanned.Tag, nil
}
