package syntax

import (
	pg "github.com/sqlc-dev/oliphant/ast"

	"github.com/isola/isola/internal/sql/ast"
)

// The grammar's bits for a cursor's options.
const (
	binaryCursor = 0x01
	scrollCursor = 0x02
	heldCursor   = 0x20
)

func (t *translator) declare(s *pg.DeclareCursorStmt) ast.Statement {
	without("a BINARY cursor", s.Options&binaryCursor != 0)
	without("a SCROLL cursor", s.Options&scrollCursor != 0)
	return &ast.Declare{Name: s.Portalname, Query: t.query(s.Query.GetSelectStmt()), Hold: s.Options&heldCursor != 0}
}

func fetch(s *pg.FetchStmt) (ast.Statement, string) {
	without("moving a cursor other than forward", s.Direction != pg.FetchDirection_FETCH_FORWARD || s.HowMany <= 0)
	f := &ast.Fetch{Name: s.Portalname, Count: s.HowMany, Move: s.Ismove}
	if f.Move {
		return f, "MOVE"
	}
	return f, "FETCH"
}

func closeCursor(s *pg.ClosePortalStmt) (ast.Statement, string) {
	if s.Portalname == "" {
		return &ast.Close{}, "CLOSE CURSOR ALL"
	}
	return &ast.Close{Name: s.Portalname}, "CLOSE CURSOR"
}
