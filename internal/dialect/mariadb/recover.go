package mariadb

import (
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

func (f *front) recover(asSQL bool) *expr.View {
	l := list("#formatID", "#gtrid_length", "#bqual_length", "data")
	if !asSQL {
		l.Columns[3].Type.Collation = value.Binary
	}
	return l.Fill(func(add func(...any)) {
		for _, xid := range f.host.Prepared() {
			add(int(xid.Format), len(xid.Global), len(xid.Branch), pick(asSQL, xidLiteral(xid), xid.Global+xid.Branch))
		}
	})
}

// xidLiteral writes an XID as XA COMMIT takes it.
func xidLiteral(xid ast.XID) string {
	plain := !strings.ContainsFunc(xid.Global+xid.Branch, func(r rune) bool { return r < ' ' || r > '~' || r == '\'' || r == '\\' })
	quote := func(s string) string { return pick(plain, "'"+s+"'", "X'"+hex.EncodeToString([]byte(s))+"'") }
	text := quote(xid.Global)
	if xid.Branch != "" || xid.Format != 1 {
		text += "," + quote(xid.Branch)
	}
	return text + pick(xid.Format == 1, "", fmt.Sprint(",", xid.Format))
}
