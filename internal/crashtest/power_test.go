package crashtest

import (
	"errors"
	"flag"
	"math/rand/v2"
	"runtime/debug"
	"strings"
	"sync"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"github.com/isola/isola/internal/engine"
)

var (
	cuts = flag.Int("cuts", 0, "cut the power at every sync, until there have been this many cuts; 0 is one load with a few")
	seed = flag.Uint64("seed", 1, "the first load's seed")
)

// quickCuts is one in how many syncs the quick form cuts at.
const quickCuts = 16

// A cutter copies a disk at its syncs as a power cut would leave it, and recovers each copy.
type cutter struct {
	*load
	t *testing.T

	mu               sync.Mutex
	r                *rand.Rand
	cuts, inRecovery int
	// These show that the load has reached each kind of work.
	ingested, compacted, recycled bool
}

// lose keeps none, some or all of what has not been synced.
func lose(disk *vfs.MemFS, r *rand.Rand) *vfs.MemFS {
	return disk.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: []int{0, 0, 30, 70, 100}[r.IntN(5)], RNG: r})
}

func (c *cutter) before(op errorfs.Op, disk *vfs.MemFS) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.ingested = c.ingested || op.Kind == errorfs.OpLink
	c.recycled = c.recycled || op.Kind == errorfs.OpReuseForWrite
	c.compacted = c.compacted || op.Kind == errorfs.OpRemove && strings.HasSuffix(op.Path, ".sst")
	if isSync(op) && !c.t.Failed() && (*cuts > 0 || c.r.IntN(quickCuts) == 0) {
		p := c.during(func() { disk = lose(disk, c.r) })
		if err := c.restart(disk, p); err != nil {
			c.t.Errorf("cut %d, before a sync of %s: %v", c.cuts, op.Path, err)
		}
	}
}

// restart recovers a disk, and sometimes cuts the power again meanwhile.
func (c *cutter) restart(disk *vfs.MemFS, p promise) error {
	c.cuts++
	var mu sync.Mutex
	var again *vfs.MemFS
	left := 1 + c.r.IntN(64) // a recovery has about 16 syncs
	err := c.recover(errorfs.Wrap(disk, errorfs.InjectorFunc(func(op errorfs.Op) error {
		mu.Lock()
		defer mu.Unlock()
		if isSync(op) {
			if left--; left == 0 {
				again = lose(disk, c.r)
			}
		}
		return nil
	})), "data", p, func() {
		mu.Lock()
		defer mu.Unlock()
		left = 0
	})
	if err != nil || again == nil {
		return err
	}
	c.inRecovery++
	return c.restart(again, p)
}

func TestPowerCuts(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(400)) // most of the work is copying disks
	for _, e := range engine.All {
		t.Run(e.Name, func(t *testing.T) {
			c := &cutter{t: t}
			for s := *seed; !t.Failed() && (s == *seed || c.cuts*len(engine.All) < *cuts); s++ {
				c.load, c.r = newLoad(t, e, s), rand.New(rand.NewPCG(s, 1))
				disk := vfs.NewCrashableMem()
				in, err := open(e, errorfs.Wrap(disk, errorfs.InjectorFunc(func(op errorfs.Op) error {
					c.before(op, disk)
					return nil
				})), "data")
				must(t, err)
				if err := errors.Join(append(c.run(in), in.Close())...); err != nil || t.Failed() {
					t.Fatalf("seed %d: %v", s, err)
				}
				must(t, c.restart(lose(disk, c.r), c.during(func() {})))
				t.Logf("up to seed %d: %d cuts, %d of them during a recovery", s, c.cuts, c.inRecovery)
			}
			if !c.ingested || !c.compacted || !c.recycled {
				t.Errorf("ingested: %t, compacted: %t, reused a log: %t", c.ingested, c.compacted, c.recycled)
			}
		})
	}
}
