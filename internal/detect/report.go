package detect

import (
	"fmt"
	"strings"

	"github.com/isola/isola/internal/termtable"
)

// Kind is an anomaly's everyday name.
type Kind string

// The kinds.
const (
	LostUpdate        Kind = "lost update"
	WriteSkew         Kind = "write skew"
	ReadSkew          Kind = "read skew"
	NonRepeatableRead Kind = "non-repeatable read"
	Phantom           Kind = "phantom"
	DirtyRead         Kind = "dirty read"
	Other             Kind = "serialization anomaly"
)

// A Report is the first occurrence of a pattern in a database.
type Report struct {
	Kind Kind
	// Class is Adya's: G0, G1a, G1b, G1c, G-single, G2-item or G2.
	Class string
	// Pattern is the same wherever these statements meet in this way, whatever their values.
	Pattern  string
	Database string
	Count    int
	// Allowed is set if the allow-list names the pattern.
	Allowed bool
	// The graph is a shortest cycle or, for a dirty read, the writer and the reader.
	Graph
	Cure string
}

// A Graph is some transactions and the dependencies among them.
type Graph struct {
	Transactions []Transaction
	Edges        []Edge
}

// State is how far a transaction has come.
type State string

// The states.
const (
	Active     State = "active"
	Committed  State = "committed"
	RolledBack State = "rolled back"
)

// A Transaction is a node of a graph. If it has a Unit, it stands for all of that unit's transactions.
type Transaction struct {
	ID, Session uint64
	// Name is the session's, if it was given one, and otherwise like "T7".
	Name       string
	Unit       string
	Level      string
	State      State
	Statements []Statement
}

// A Statement is one that read or wrote a table.
type Statement struct {
	SQL string
	// Arguments are the values of its placeholders.
	Arguments []string
	// Origin is where it came from, such as a file and line, or empty.
	Origin string
}

// Dependency is why one transaction must come before another.
type Dependency string

// The dependencies.
const (
	WriteRead  Dependency = "wr"
	WriteWrite Dependency = "ww"
	ReadWrite  Dependency = "rw"
)

// An Edge says that From must come before To in any serial order. Both are places in Transactions.
type Edge struct {
	From, To int
	Type     Dependency
	// Cause is From's statement, and Effect is To's.
	Cause, Effect Statement
	// Row names a row of Table, like "id = 1". Change is what the write did to it, like
	// "stock: 1 -> 0"; of two writes it is the later one's.
	Table, Row, Change string
	// Predicate is set if the write decided whether the row matched the read.
	Predicate bool
	// OnCycle is set if the edge lies on a cycle.
	OnCycle bool
}

// Explain puts an edge of the graph in words.
func (g Graph) Explain(e Edge) string {
	from, to, row := g.Transactions[e.From].Name, g.Transactions[e.To].Name, e.Table+" ("+e.Row+")"
	switch {
	case e.Type == WriteWrite:
		return fmt.Sprintf("%s wrote %s, and %s wrote over it: %s", from, row, to, e.Change)
	case e.Type == WriteRead:
		return fmt.Sprintf("%s wrote %s, and %s saw that: %s", from, row, to, e.Change)
	case e.Predicate:
		return fmt.Sprintf("%s searched %s without seeing what %s did to (%s): %s", from, e.Table, to, e.Row, e.Change)
	}
	return fmt.Sprintf("%s read %s without seeing what %s did to it: %s", from, row, to, e.Change)
}

// String returns the report as lines of text, with control characters escaped.
func (r Report) String() string {
	var text strings.Builder
	line := func(format string, args ...any) {
		text.WriteString(termtable.Escape(fmt.Sprintf(format, args...)) + "\n")
	}
	times := ""
	if r.Count > 1 {
		times = fmt.Sprintf(", %d times", r.Count)
	}
	line("%s (%s) in database %s%s", r.Kind, r.Class, r.Database, times)
	for _, t := range r.Transactions {
		if t.Unit != "" {
			line("  %s, unit of work %s at %s:", t.Name, t.Unit, t.Level)
		} else {
			line("  %s, %s at %s:", t.Name, t.State, t.Level)
		}
		for _, s := range t.Statements {
			line("    %s", s)
		}
	}
	for _, e := range r.Edges {
		line("  %s", r.Explain(e))
	}
	line("  cure: %s", r.Cure)
	line("  pattern: %s", r.Pattern)
	return text.String()
}

// String returns the statement on one line, with its arguments and origin.
func (s Statement) String() string {
	text := strings.Join(strings.Fields(s.SQL), " ")
	if len(s.Arguments) > 0 {
		text += "  [" + strings.Join(s.Arguments, ", ") + "]"
	}
	if s.Origin != "" {
		text += "  (" + s.Origin + ")"
	}
	return text
}
