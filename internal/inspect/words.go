package inspect

import (
	"fmt"
	"slices"
	"strings"
)

// A Namer gives the name by which a reader knows a session.
type Namer func(session uint64) string

// Numbered names sessions as a noun with a number, such as "session 3".
func Numbered(noun string) Namer {
	return func(session uint64) string {
		if session == 0 {
			return "another transaction"
		}
		return fmt.Sprint(noun, " ", session)
	}
}

// Whose words the locks in a request's way, such as "T1's X record lock and T2's queued S gap lock".
func (name Namer) Whose(blockers ...Claim) string {
	var all []string
	for _, blocker := range blockers {
		described := name(blocker.Session) + "'s "
		if !blocker.Granted {
			described += "queued "
		}
		if described += blocker.Mode + " lock"; !slices.Contains(all, described) {
			all = append(all, described)
		}
	}
	return strings.Join(all, " and ")
}

// Edge words an edge as one clause.
func (name Namer) Edge(e Edge) string {
	own, other := name(e.Own.Session), name(e.Other.Session)
	switch {
	case e.Scope == "":
		return "the error was injected, to test retries"
	case e.Own.Mode == Read:
		return fmt.Sprintf("%s read without seeing what %s wrote to %s", own, other, e.Target)
	case e.Own.Mode == Write:
		return fmt.Sprintf("%s changed %s after the snapshot of %s", other, e.Target, own)
	case e.Gap != "":
		return fmt.Sprintf("%s waits for %s on %s, with the gap %s", own, name.Whose(e.Other), e.Target, e.Gap)
	}
	return fmt.Sprintf("%s waits for %s on %s", own, name.Whose(e.Other), e.Target)
}

// Conflict words each edge as a sentence, followed by the statements that are known.
func (name Namer) Conflict(c Conflict) string {
	var lines []string
	for _, e := range c.Edges {
		clause := name.Edge(e)
		lines = append(lines, strings.ToUpper(clause[:1])+clause[1:]+".")
		for _, claim := range []Claim{e.Own, e.Other} {
			if claim.Statement != "" {
				lines = append(lines, "  "+name(claim.Session)+": "+claim.Statement)
			}
		}
	}
	return strings.Join(lines, "\n")
}
