package web

import (
	"slices"
	"strings"

	"github.com/isola/isola/internal/inspect"
	"github.com/isola/isola/internal/lab"
)

// A scene shows no more than this.
const (
	maxTables   = 12
	maxRows     = 24
	maxColumns  = 16
	maxVersions = 8
	maxLocks    = 40
	maxReports  = 20
)

// A scene is the database between two steps.
type scene struct {
	Transactions []transaction
	Tables       []table
	Tracks       []track
	// Locks are those that no track shows.
	Locks               []heldLock
	Waits, Dependencies figure
	Conflicts           []report
	Anomalies           []report
	// Doubt, unless empty, says what the detector may have missed.
	Doubt string
}

type table struct {
	Name    string
	Columns []string
	Rows    [][]version
	More    bool
}

type version struct {
	Values             []string
	Writer             string
	Deleted, Committed bool
	SeenBy             []string
}

// A track is an index with its locks. Its slots alternate: gap, key, gap, …, key, gap.
type track struct {
	Table, Index string
	Keys         []string
	Locks        []heldLock
}

type heldLock struct {
	Session, Mode, Target string
	Waiting               bool
	// From and To are the first and last slots that it covers on a track.
	From, To int
}

func look(stage *lab.Local) scene {
	in, name := stage.Instance(), inspect.Namer(stage.Name)
	tables := first(maxTables, stage.Tables(maxRows))
	s := scene{
		Transactions: transactions(in, name),
		Tables:       mapped(tables, func(t inspect.Table) table { return tableOf(t, name) }),
		Waits:        waits(in, name),
		Dependencies: dependencyFigure("Dependency graph", withoutSetup(in.Detector().Graph())),
		Conflicts:    conflicts(in, name),
		Anomalies:    anomalies(in),
		Doubt:        in.Detector().Incomplete(),
	}
	s.Tracks, s.Locks = placeLocks(tables, in.AllLocks(), name)
	return s
}

func short(text string) string { return cut(text, maxValue) }

func tableOf(t inspect.Table, name inspect.Namer) table {
	return table{t.Name, first(maxColumns, t.Columns), mapped(t.Rows, func(row inspect.Row) (versions []version) {
		for i, v := range row {
			if i >= maxVersions && v.SeenBy == nil {
				continue
			}
			shown := version{Values: mapped(first(maxColumns, v.Values), short), Deleted: v.Deleted, Committed: v.Committed, SeenBy: mapped(v.SeenBy, name)}
			if v.Writer != 0 {
				shown.Writer = name(v.Writer)
			}
			versions = append(versions, shown)
		}
		return versions
	}), t.More || len(t.Columns) > maxColumns}
}

// placeLocks returns a track for each index that has locks on the keys shown, and the other locks.
func placeLocks(tables []inspect.Table, locks []inspect.Lock, name inspect.Namer) (tracks []track, others []heldLock) {
	held := func(l inspect.Lock) heldLock {
		return heldLock{Session: name(l.Session), Mode: l.Mode, Target: short(l.String()), Waiting: !l.Granted}
	}
	tracks = []track{}
	for _, t := range tables {
		for _, ix := range t.Indexes {
			shown := track{Table: t.Name, Index: ix.Name, Keys: mapped(ix.Keys, short)}
			locks = slices.DeleteFunc(locks, func(l inspect.Lock) bool {
				if l.Scope != inspect.OfRecord || l.Table != t.Name || l.Index != ix.Name {
					return false
				}
				placed := held(l)
				if placed.From, placed.To = slots(l, ix.Keys, t.More); placed.From >= 0 {
					shown.Locks = append(shown.Locks, placed)
				}
				return placed.From >= 0
			})
			if shown.Locks != nil {
				tracks = append(tracks, shown)
			}
		}
	}
	return tracks, mapped(first(maxLocks, locks), held)
}

// slots returns -1 for a lock beyond the keys.
func slots(l inspect.Lock, keys []string, more bool) (from, to int) {
	key := 2*slices.Index(keys, l.Key) + 1
	switch {
	case key < 0 && l.Key == "end" && !more:
		return 2 * len(keys), 2 * len(keys)
	case key < 0:
		return -1, -1
	case l.Gap == "":
		return key, key
	case strings.HasSuffix(l.Mode, "next-key"):
		return key - 1, key
	}
	return key - 1, key - 1
}
