package session_test

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"github.com/isola/isola/internal/session"
)

// Updates of a hot row build on one another before their sync. Even so, whatever a client is told,
// in any way, must survive when the disk fails and the power is cut.
func TestHotRowShowsOnlyWhatIsDurable(t *testing.T) {
	observers := []string{
		"UPDATE t SET n = LAST_INSERT_ID(n) WHERE id = 1",
		"SELECT LAST_INSERT_ID(n) FROM t WHERE id = 1 FOR UPDATE",
		"SELECT LAST_INSERT_ID(n) FROM t WHERE id = 1 FOR UPDATE SKIP LOCKED",
	}
	for failAt := int64(12); failAt < 27; failAt++ {
		var syncs atomic.Int64
		d := newDisk(t)
		files := errorfs.Wrap(d.files, errorfs.InjectorFunc(func(op errorfs.Op) error {
			if op.Kind != errorfs.OpFileSyncData || !strings.HasSuffix(op.Path, ".log") {
				return nil
			}
			if time.Sleep(time.Millisecond); syncs.Add(1) >= failAt {
				return errorfs.ErrInjected
			}
			return nil
		}))
		instance := open(t, session.Options{Dir: "data", Files: files})
		connect(t, instance).run("CREATE TABLE t (id INT PRIMARY KEY, n INT)", "INSERT INTO t VALUES (1, 0)")
		const increment = "UPDATE t SET n = LAST_INSERT_ID(n + 1) WHERE id = 1"
		var acknowledged atomic.Int64
		var running sync.WaitGroup
		statements := slices.Repeat([]string{increment, increment, observers[int(failAt)%len(observers)]}, 4)
		told := make([]int, len(statements))
		for i, statement := range statements {
			c := connect(t, instance)
			running.Go(func() {
				for syncs.Load() < failAt && !strings.HasPrefix(c.try(statement), "error") {
					if told[i], _ = strconv.Atoi(c.try("SELECT LAST_INSERT_ID()")); statement == increment {
						acknowledged.Add(1)
					} else {
						time.Sleep(100 * time.Microsecond) // or it would spin
					}
				}
			})
		}
		running.Wait()
		want := strconv.FormatInt(acknowledged.Load(), 10)
		connect(t, instance).expect("SELECT n FROM t FOR UPDATE", want)
		connect(t, d.boot()).expect("SELECT n FROM t", want)
		for i, n := range told {
			if int64(n) > acknowledged.Load() {
				t.Errorf("%s saw %d, of which %s was durable", statements[i], n, want)
			}
		}
	}
}
