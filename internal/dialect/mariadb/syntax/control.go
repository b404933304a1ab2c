package syntax

import (
	"encoding/hex"
	"strings"

	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sqlerr"
)

// control parses a statement that marino does not get, or returns nil.
func (c *cursor) control() ast.Statement {
	first := c.keyword(c.i)
	c.i++
	switch first {
	case "BEGIN":
		if c.is(c.i, "NOT") {
			unsupported("compound statements")
		}
		c.accept("WORK")
		return &ast.Begin{}
	case "START":
		if c.accept("TRANSACTION") {
			return c.startTransaction()
		}
	case "COMMIT", "ROLLBACK":
		return c.end(first == "COMMIT")
	case "SAVEPOINT":
		return &ast.Savepoint{Op: ast.SetSavepoint, Name: c.name()}
	case "RELEASE":
		c.expect("SAVEPOINT")
		return &ast.Savepoint{Op: ast.ReleaseSavepoint, Name: c.name()}
	case "XA":
		return c.xa()
	case "LOCK", "UNLOCK":
		return c.lockTables(first == "LOCK")
	case "SET":
		return c.set()
	case "SHOW":
		return c.show()
	case "EXPLAIN", "DESCRIBE", "DESC":
		return c.explain()
	case "USE":
		return &ast.Use{Database: c.name()}
	case "KILL":
		return c.kill()
	case "GRANT", "REVOKE":
		return c.grant(first == "REVOKE")
	case "LOAD":
		return c.load()
	case "FLUSH":
		return c.flush()
	case "ANALYZE":
		return c.analyze()
	}
	if s := c.prepared(first); s != nil {
		return s
	}
	return c.accounts(first)
}

// accessMode reads READ ONLY or READ WRITE, or returns nil.
func (c *cursor) accessMode() (readOnly *bool) {
	if !c.accept("READ") {
		return nil
	}
	only := c.accept("ONLY")
	if !only {
		c.expect("WRITE")
	}
	return &only
}

func (c *cursor) startTransaction() ast.Statement {
	begin, both := &ast.Begin{}, false
	if c.atEnd() {
		return begin
	}
	c.list(func() {
		if mode := c.accessMode(); mode != nil {
			begin.ReadOnly, both = mode, both || begin.ReadOnly != nil && *begin.ReadOnly != *mode
		} else {
			c.expect("WITH", "CONSISTENT", "SNAPSHOT")
			begin.Snapshot = true
		}
	})
	if both {
		c.fail()
	}
	return begin
}

func (c *cursor) end(commit bool) ast.Statement {
	if c.accept("WORK"); !commit && c.accept("TO") {
		if c.tokens[min(c.i+1, len(c.tokens)-1)].kind != endOfStatement {
			c.accept("SAVEPOINT")
		}
		return &ast.Savepoint{Op: ast.RollbackToSavepoint, Name: c.name()}
	}
	end := &ast.End{Commit: commit}
	if c.accept("AND") {
		end.Chain = new(!c.accept("NO"))
		c.expect("CHAIN")
	}
	if no := c.accept("NO"); no || c.is(c.i, "RELEASE") {
		c.expect("RELEASE")
		if end.Release = new(!no); !no && end.Chain != nil && *end.Chain {
			c.fail()
		}
	}
	return end
}

const maxXIDPart = 64

func (c *cursor) xa() ast.Statement {
	if c.accept("RECOVER") {
		report := &ast.Report{Name: "XA RECOVER"}
		if c.accept("FORMAT", "=") {
			format := strings.ToUpper(c.nameOrString())
			if report.Full = format == "SQL"; !report.Full && format != "RAW" {
				unsupported("XA RECOVER FORMAT=" + format)
			}
		}
		return report
	}
	op, known := map[string]ast.XAOp{
		"START": ast.XAStart, "BEGIN": ast.XAStart, "END": ast.XAEnd, "PREPARE": ast.XAPrepare, "COMMIT": ast.XACommit, "ROLLBACK": ast.XARollback,
	}[c.keyword(c.i)]
	if !known {
		c.fail()
	}
	c.i++
	s := &ast.XA{Op: op, XID: ast.XID{Global: c.xidPart(), Format: 1}}
	if c.accept(",") {
		if s.XID.Branch = c.xidPart(); c.accept(",") {
			s.XID.Format = c.integer()
		}
	}
	if op == ast.XACommit && c.accept("ONE", "PHASE") {
		s.Op = ast.XACommitOnePhase
	} else if c.isAny([]string{"JOIN", "RESUME", "SUSPEND"}) {
		refuse(sqlerr.XAInvalid)
	}
	return s
}

func (c *cursor) xidPart() string {
	start := c.i
	digits, isHex := strings.CutPrefix(c.raw(c.i), "0x")
	var part string
	if isHex {
		c.i++
	} else if isHex = c.accept("X"); isHex {
		digits = c.string()
	} else {
		part = c.string()
	}
	if isHex {
		decoded, err := hex.DecodeString(digits)
		if part = string(decoded); err != nil {
			c.syntaxError(start)
		}
	}
	if len(part) > maxXIDPart {
		c.syntaxError(start)
	}
	return part
}

func (c *cursor) lockTables(locking bool) ast.Statement {
	if !c.accept("TABLES") {
		c.expect("TABLE")
	}
	s := &ast.LockTables{}
	if !locking {
		return s
	}
	c.list(func() {
		l := ast.TableLock{Name: c.tableName()}
		if l.Alias = l.Name.Table; c.accept("AS") || !c.isAny([]string{"READ", "WRITE", "LOW_PRIORITY"}) {
			l.Alias = c.name()
		}
		if c.accept("READ") {
			c.accept("LOCAL") // for InnoDB it is the same as READ
		} else {
			c.accept("LOW_PRIORITY")
			c.expect("WRITE")
			l.Write = true
		}
		s.Tables = append(s.Tables, l)
	})
	s.Wait = c.wait()
	return s
}

func (c *cursor) kill() ast.Statement {
	_ = c.accept("HARD") || c.accept("SOFT")
	s := &ast.Kill{QueryOnly: c.accept("QUERY")}
	if s.QueryOnly && c.is(c.i, "ID") {
		unsupported("KILL QUERY ID")
	}
	if c.accept("CONNECTION"); c.accept("USER") {
		s.User = new(c.accountID(""))
	} else {
		s.ID = c.expression()
	}
	return s
}

func (c *cursor) prepared(first string) ast.Statement {
	switch {
	case first == "PREPARE":
		name := c.name()
		c.expect("FROM")
		return &ast.Prepare{Name: strings.ToLower(name), Text: c.expression()}
	case first == "EXECUTE":
		if c.is(c.i, "IMMEDIATE") {
			unsupported("EXECUTE IMMEDIATE")
		}
		s := &ast.Execute{Name: strings.ToLower(c.name())}
		if c.accept("USING") {
			c.list(func() { s.Args = append(s.Args, c.expression()) })
		}
		return s
	case (first == "DEALLOCATE" || first == "DROP") && c.accept("PREPARE"):
		return &ast.Deallocate{Name: strings.ToLower(c.name())}
	}
	return nil
}
