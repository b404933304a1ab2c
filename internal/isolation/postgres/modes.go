package postgres

import (
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/lock"
)

// Below these come the modes of objects. Each of the first three has a strength added to it.
const (
	holding  lock.Mode = 16 // a row's lock; it is never queued, so it passes any waiter
	inLine   lock.Mode = 24 // the turn to wait for a row
	watching lock.Mode = 32 // a wait for one holder of a row to let go; it blocks nobody

	working  lock.Mode = 40 // recorded for a transaction whose outcome another needs
	awaiting lock.Mode = 41 // the wait for that

	strengthBits lock.Mode = 7
)

func rowMode(kind lock.Mode, s isolation.Strength) lock.Mode { return kind | lock.Mode(s) }

func split(m lock.Mode) (kind lock.Mode, s isolation.Strength) {
	return m &^ strengthBits, isolation.Strength(m & strengthBits)
}

// clash is the table of row locks: KEY SHARE only with UPDATE, SHARE with both kinds of update.
func clash(a, b isolation.Strength) bool { return a+b > isolation.ForUpdate }

const (
	accessShare       = 1 << isolation.UseToRead
	rowShare          = 1<<isolation.UseToLock | 1<<isolation.Refer
	rowExclusive      = 1 << isolation.UseToWrite
	shareUpdate       = 1 << isolation.Maintain
	share             = 1 << isolation.BarWriters
	shareRowExclusive = 1 << isolation.BarWritersAlone
	exclusive         = 1 << isolation.BarLockers
	accessExclusive   = 1 << isolation.Exclusive

	barsWriters = share | shareRowExclusive | exclusive | accessExclusive
)

var objectModes = [holding]struct {
	name      string
	conflicts uint16
}{
	isolation.UseToRead:       {"ACCESS SHARE", accessExclusive},
	isolation.Refer:           {"ROW SHARE", exclusive | accessExclusive},
	isolation.UseToLock:       {"ROW SHARE", exclusive | accessExclusive},
	isolation.UseToWrite:      {"ROW EXCLUSIVE", barsWriters},
	isolation.Maintain:        {"SHARE UPDATE EXCLUSIVE", shareUpdate | barsWriters},
	isolation.BarWriters:      {"SHARE", rowExclusive | shareUpdate | barsWriters&^share},
	isolation.BarWritersAlone: {"SHARE ROW EXCLUSIVE", rowExclusive | shareUpdate | barsWriters},
	isolation.BarLockers:      {"EXCLUSIVE", rowShare | rowExclusive | shareUpdate | barsWriters},
	isolation.Exclusive:       {"ACCESS EXCLUSIVE", accessShare | rowShare | rowExclusive | shareUpdate | barsWriters},
}

// One family holds every kind of lock, so that a deadlock is found across them.
var family = &lock.Family{Blocks: blocks, Missing: missing, Reorders: true, Common: isolation.IsUse}

func blocks(want, other *lock.Request, ahead bool) bool {
	if !ahead && !other.Granted() {
		return false
	}
	if want.Mode < holding {
		return objectModes[want.Mode].conflicts&(1<<other.Mode) != 0
	}
	kind, strength := split(want.Mode)
	otherKind, otherStrength := split(other.Mode)
	switch kind {
	case holding, inLine:
		return otherKind == kind && clash(strength, otherStrength)
	case watching:
		return otherKind == holding && clash(strength, otherStrength) && other.Holder == want.Holder.Owner.(*waiter).watched
	}
	return want.Mode == awaiting && other.Mode == working
}

func missing(want, held lock.Mode) lock.Mode {
	kind, _ := split(want)
	if heldKind, _ := split(held); want == held || kind == holding && heldKind == holding && held > want {
		return 0
	}
	return want
}

var strengthNames = [...]string{
	isolation.KeyShare: "FOR KEY SHARE", isolation.ForShare: "FOR SHARE",
	isolation.NoKeyUpdate: "FOR NO KEY UPDATE", isolation.ForUpdate: "FOR UPDATE",
}

func (*rules) DescribeMode(l lock.Lock) string {
	switch kind, strength := split(l.Mode); {
	case l.Space == isolation.SpaceName && l.Mode == isolation.Exclusive:
		return "exclusive advisory"
	case l.Space == isolation.SpaceName:
		return "shared advisory"
	case l.Mode < holding:
		return objectModes[l.Mode].name
	case kind == working:
		return "transaction"
	case kind == inLine:
		return "queued " + strengthNames[strength]
	default:
		return strengthNames[strength]
	}
}
