package innodb

import (
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/lock"
	"github.com/isola/isola/internal/mvcc"
)

// A lock on an index record covers the record, the gap before it or both, shared or exclusive.
// Prepared transactions store the numbers.
const (
	exclusive lock.Mode = 1 << iota
	record
	gap
	insertion // waits for the gap and blocks nobody

	shared  lock.Mode = 0
	nextKey           = record | gap
)

var recordLocks = &lock.Family{
	Blocks: func(want, other *lock.Request, ahead bool) bool {
		switch {
		case !ahead:
			return false
		case want.Mode&insertion != 0:
			return other.Mode&gap != 0
		}
		// Gap locks only keep inserts out, and the end of an index is nothing but a gap.
		return want.Mode&other.Mode&record != 0 && (want.Mode|other.Mode)&exclusive != 0 && want.Key != mvcc.End
	},
	Missing: func(want, held lock.Mode) lock.Mode {
		switch {
		case want&insertion != 0 || want&exclusive > held&exclusive:
			return want
		case want&nextKey&^held == 0:
			return 0
		}
		return want &^ (held & record)
	},
	Weight: func(waiting *lock.Request) int {
		return int(waiting.Holder.Work.Load()) + waiting.Holder.Groups()
	},
	FirstBlockerOnly: true,
}

var (
	recordModeNames = map[lock.Mode]string{record: "record", gap: "gap", nextKey: "next-key", insertion: "insert intention"}
	objectModeNames = map[lock.Mode]string{
		isolation.Refer: "metadata reference", isolation.UseToRead: "metadata read", isolation.UseToWrite: "metadata write",
		isolation.BarWriters: "LOCK TABLES READ", isolation.BarOthers: "LOCK TABLES WRITE", isolation.Exclusive: "exclusive metadata",
	}
)

func (*rules) DescribeMode(l lock.Lock) string {
	switch {
	case l.Space == isolation.SpaceName:
		return "named"
	case l.Space == isolation.SpaceTable || l.Space == isolation.SpaceDatabase:
		return objectModeNames[l.Mode]
	case l.Key == counterKey:
		return "AUTO-INC"
	case l.Key == mvcc.End:
		l.Mode &^= record
	}
	if l.Mode&exclusive == 0 {
		return "S " + recordModeNames[l.Mode]
	}
	return "X " + recordModeNames[l.Mode&^exclusive]
}

type modeSet uint8

const (
	refer      modeSet = 1 << isolation.Refer
	useToRead  modeSet = 1 << isolation.UseToRead
	useToWrite modeSet = 1 << isolation.UseToWrite
	barWriters modeSet = 1 << isolation.BarWriters
	barOthers  modeSet = 1 << isolation.BarOthers
	define     modeSet = 1 << isolation.Exclusive
	anyUse             = useToRead | useToWrite | barWriters | barOthers | define
)

func (s modeSet) has(m lock.Mode) bool { return s&(1<<m) != 0 }

// Metadata locks are served by priority, not in order of arrival: a request also gives way to
// certain waiting ones, wherever they are in the queue.
var metadataRules = [...]struct{ conflicts, givesWayTo modeSet }{
	isolation.Refer:      {define, define},
	isolation.UseToRead:  {barOthers | define, barOthers | define},
	isolation.UseToWrite: {barWriters | barOthers | define, barOthers | define},
	isolation.BarWriters: {useToWrite | barOthers | define, useToWrite | barOthers | define},
	isolation.BarOthers:  {anyUse, define},
	isolation.Exclusive:  {anyUse | refer, 0},
}

var metadataLocks = &lock.Family{
	Blocks: func(want, other *lock.Request, _ bool) bool {
		if other.Granted() {
			return metadataRules[want.Mode].conflicts.has(other.Mode)
		}
		return metadataRules[want.Mode].givesWayTo.has(other.Mode)
	},
	Missing: func(want, held lock.Mode) lock.Mode {
		if metadataRules[want].conflicts&^metadataRules[held].conflicts == 0 {
			return 0
		}
		return want
	},
	Common: isolation.IsUse,
	// A statement on rows loses to GET_LOCK, and both lose to DDL and LOCK TABLES.
	Weight: func(waiting *lock.Request) int {
		switch {
		case waiting.Space == isolation.SpaceName:
			return 1
		case waiting.Mode > isolation.UseToWrite:
			return 2
		}
		return 0
	},
}

func (*rules) ImplicitMode() lock.Mode { return exclusive | record }

func (*rules) Covers(l lock.Lock) (ofGap, change bool) {
	return l.Mode&(gap|insertion) != 0, l.Mode&(exclusive|record) == exclusive|record
}
