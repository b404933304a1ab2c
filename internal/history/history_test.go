package history

import (
	"flag"
	"fmt"
	"testing"
)

var (
	long = flag.Int("histories", 0, "the number of transactions to check; by default, a few thousand")
	seed = flag.Uint64("seed", 1, "the first seed")
)

// A round of appends lasts for this many commits, and one of transfers for a third of them.
const quickRound, longRound = 150, 3000

func TestHistories(t *testing.T) {
	commits := quickRound
	if *long > 0 {
		commits = longRound
	}
	var total [Unknown + 1]int64
	for pass := *seed; ; pass++ {
		for i, level := range levels {
			for j, l := range []load{&lists{}, &bank{}} {
				// Four passes give each level and load every mix of the two.
				mix := int(pass) + i + j
				r := &round{level: level, seed: pass, durable: mix%2 == 0, detects: mix%4 < 2}
				table, _ := l.table()
				t.Run(fmt.Sprintf("%s/%s/seed %d", level.name, table, pass), func(t *testing.T) {
					r.t = t
					r.run(l, commits/(1+2*j))
				})
				for outcome := range total {
					total[outcome] += r.outcomes[outcome].Load()
				}
			}
		}
		if n := total[Acknowledged] + total[Refused] + total[Unknown]; n >= int64(*long) || n == 0 || t.Failed() {
			break
		}
	}
	t.Logf("%d acknowledged, %d refused, %d unknown", total[Acknowledged], total[Refused], total[Unknown])
}

func TestAWeakerLevelIsCaught(t *testing.T) {
	for _, level := range []level{
		mariadbAt("READ UNCOMMITTED", "ON", OrderedWrites),
		mariadbAt("READ COMMITTED", "ON", StatementSnapshots),
		mariadbAt("REPEATABLE READ", "OFF", OneSnapshot),
		postgresAt("REPEATABLE READ", SnapshotIsolation),
	} {
		t.Run(level.name, func(t *testing.T) {
			for seed := range uint64(50) { // the first is nearly always enough
				l := &lists{}
				(&round{level: level, t: t, seed: seed}).run(l, quickRound)
				if a := Check(level.promise+1, l.txns, l.final); a != nil {
					t.Log("caught:", a.Name)
					return
				}
			}
			t.Error("its histories pass for those of the next level")
		})
	}
}
