package engine

import (
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/session"
	"github.com/isola/isola/internal/sqlerr"
)

var staleSnapshot = sqlerr.StaleSnapshot.New("(injected)")

func mariadbFaults(at session.Point, level isolation.Level, settings *isolation.Settings) []error {
	switch locks := at == session.AtLock || at == session.AtRead && level == isolation.Serializable; {
	case !locks:
		return nil
	case level >= isolation.RepeatableRead && settings.SnapshotCheck:
		return []error{sqlerr.Deadlock, staleSnapshot}
	}
	return []error{sqlerr.Deadlock}
}

func postgresFaults(at session.Point, level isolation.Level, _ *isolation.Settings) []error {
	pivot := func(when string) error {
		return sqlerr.NotSerializable.New("identification as a pivot, during " + when)
	}
	switch {
	case at == session.AtLock && level == isolation.Serializable:
		return []error{sqlerr.Deadlock, staleSnapshot, pivot("write")}
	case at == session.AtLock && level == isolation.RepeatableRead:
		return []error{sqlerr.Deadlock, staleSnapshot}
	case at == session.AtLock:
		return []error{sqlerr.Deadlock}
	case level != isolation.Serializable:
		return nil
	case at == session.AtCommit:
		return []error{pivot("commit attempt")}
	}
	return []error{pivot("conflict out checking")}
}

func sqliteFaults(at session.Point, _ isolation.Level, _ *isolation.Settings) []error {
	switch at {
	case session.AtClaim:
		return []error{sqlerr.LockTimeout}
	case session.AtUpgrade:
		return []error{staleSnapshot}
	}
	return nil
}
