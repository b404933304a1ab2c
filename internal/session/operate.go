package session

import (
	"context"
	"errors"
	"time"

	"github.com/isola/isola/internal/audit"
	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/mvcc"
)

// A Meter is told what sessions do, from their own goroutines.
type Meter interface {
	// Committed is for a transaction that has used a table.
	Committed()
	// Failed is for the error of a statement or a commit.
	Failed(err error)
	// Waited is for a wait for a lock, once it is over.
	Waited(time.Duration)
}

func (in *Instance) noteCommit() {
	if in.meter != nil {
		in.meter.Committed()
	}
}

// Sessions returns how many sessions are open.
func (in *Instance) Sessions() int {
	in.mu.Lock()
	defer in.mu.Unlock()
	return len(in.sessions)
}

// Failure returns what has made the storage refuse writes or has stopped the database, if anything.
func (in *Instance) Failure() error {
	if err := in.halt.Err(); err != nil || in.store == nil {
		return err
	}
	return in.store.Failure()
}

// Backup makes dir a data directory that holds every commit so far, while sessions go on.
func (in *Instance) Backup(ctx context.Context, dir string) error {
	if in.store == nil {
		return errors.New("a database in memory has no data directory to back up")
	}
	return in.store.Backup(ctx, dir)
}

// Audit reads all that is committed, and so tests its checksums too. No schema change may be running.
func (in *Instance) Audit() (audit.Report, error) {
	s, err := in.Connect(Login{Owner: true, Unlimited: true, Hosts: []string{"localhost"}})
	if err != nil {
		return audit.Report{}, err
	}
	defer s.Close()
	definitions, snapshot := in.Committed()
	defer snapshot.Release()
	return audit.Catalog(definitions, snapshot.View, s.front), nil
}

// Committed returns the definitions and a snapshot of the rows, which the caller must release. It
// locks nothing, so no schema change may run until then.
func (in *Instance) Committed() (*catalog.Catalog, *mvcc.Snapshot) {
	return in.keeper.Latest(), in.data.Begin(nil).Snapshot()
}
