package crashtest

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/sqlerr"
)

var faults = flag.Int("faults", 3, "how many loads of each engine to fail the disk under")

// Package store fails every call in turn. This shows what clients make of it.
func TestDiskFaults(t *testing.T) {
	for _, e := range engine.All {
		t.Run(e.Name, func(t *testing.T) {
			scripts, r := newLoad(t, e, *seed).scripts, rand.New(rand.NewPCG(*seed, 2))
			for range *faults {
				at := 1 + r.Int64N(600)
				if err := failDisk(&load{engine: e, scripts: scripts}, at); err != nil {
					t.Fatalf("with a fault at write %d: %v", at, err)
				}
			}
		})
	}
}

func failDisk(l *load, at int64) error {
	disk := vfs.NewCrashableMem()
	var left atomic.Int64
	in, err := open(l.engine, errorfs.Wrap(disk, errorfs.InjectorFunc(func(op errorfs.Op) error {
		if (isSync(op) || op.Kind == errorfs.OpFileWrite || op.Kind == errorfs.OpCreate) && left.Add(-1) == 0 {
			return syscall.ENOSPC
		}
		return nil
	})), "data")
	if err != nil {
		return err
	}
	left.Store(at)
	var wrong []error
	for _, err := range l.run(in) {
		if !errors.Is(err, sqlerr.CommitUnknown) && !errors.Is(err, syscall.ENOSPC) {
			wrong = append(wrong, fmt.Errorf("a client is told: %w", err))
		}
	}
	// Until it is reopened, it shows just what it has acknowledged. Only XA is in doubt, and lets go.
	p := l.during(func() {})
	live := &load{engine: l.engine, scripts: l.scripts[:3]}
	wrong = append(wrong, live.checkState(in, promise{p.least, p.least}))
	if err := in.Close(); err == nil && left.Load() <= 0 {
		wrong = append(wrong, errors.New("Close reports no failure"))
	}
	afterCut := disk.CrashClone(vfs.CrashCloneCfg{})
	return errors.Join(errors.Join(wrong...), l.recover(disk, "data", p, func() {}), l.recover(afterCut, "data", p, func() {}))
}

func TestBackupsUnderLoad(t *testing.T) {
	for _, e := range engine.All {
		t.Run(e.Name, func(t *testing.T) {
			l, disk := newLoad(t, e, *seed), vfs.NewCrashableMem()
			due := make(chan struct{}, 1)
			var syncs atomic.Int64
			in, err := open(e, errorfs.Wrap(disk, errorfs.InjectorFunc(func(op errorfs.Op) error {
				if op.Kind == errorfs.OpFileSyncData && op.Path[0] == 'd' && syncs.Add(1)%30 == 0 {
					select {
					case due <- struct{}{}:
					default:
					}
				}
				return nil
			})), "data")
			must(t, err)
			var backups sync.WaitGroup
			var promises []promise
			done := make(chan struct{})
			backups.Go(func() {
				for last := false; !last; {
					select {
					case <-due:
					case <-done:
						last = true
					}
					promises = append(promises, l.during(func() {
						if err := in.Backup(t.Context(), fmt.Sprint("backup", len(promises))); err != nil {
							t.Error(err)
						}
					}))
				}
			})
			failures := l.run(in)
			close(done)
			backups.Wait()
			must(t, errors.Join(append(failures, in.Close())...))
			disk = disk.CrashClone(vfs.CrashCloneCfg{})
			for i, p := range promises {
				must(t, l.recover(disk, fmt.Sprint("backup", i), p, func() {}))
			}
		})
	}
}
