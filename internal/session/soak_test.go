package session_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/isola/isola/internal/bytesize"
	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/session"
)

var soakFor = flag.Duration("soak", 0, "how long TestSoak runs, such as 20m; by default it does a few rounds")

const (
	soakCache    = 512 * bytesize.K
	soakAccounts = 8000 // of 500 bytes: ten times what the cache holds
)

// A soak is a load on one instance, and a model of the balances there.
type soak struct {
	*client  // lives as long as the soak, like reader
	reader   *client
	random   *rand.Rand
	balances []int
	seen     []int // the balances in reader's snapshot
	serial   int   // makes statements distinct
	// begin starts a transaction at SERIALIZABLE, and beginReading one that keeps its snapshot.
	begin, beginReading []string
}

func newSoak(t *testing.T, e *session.Engine) *soak {
	t.Helper()
	instance := open(t, session.Options{Engine: e, Dir: t.TempDir(), Memory: session.Memory{Cache: soakCache}})
	s := &soak{
		client: connect(t, instance), reader: connect(t, instance), random: rand.New(rand.NewPCG(9, 0)), balances: make([]int, soakAccounts),
		begin: []string{"BEGIN"}, beginReading: []string{"BEGIN"},
	}
	switch e {
	case engine.MariaDB:
		s.begin = []string{"SET TRANSACTION ISOLATION LEVEL SERIALIZABLE", "BEGIN"}
	case engine.Postgres:
		s.begin = []string{"BEGIN ISOLATION LEVEL SERIALIZABLE"}
		s.beginReading = s.begin
	case engine.SQLite:
		s.run("PRAGMA journal_mode = WAL")
	}
	s.run("CREATE TABLE account (id INT PRIMARY KEY, balance INT, note VARCHAR(500))", "CREATE TABLE job (id INT PRIMARY KEY)")
	for first := 0; first < soakAccounts; first += 500 {
		var rows []string
		for id := first; id < first+500; id++ {
			rows = append(rows, fmt.Sprintf("(%d, 0, '%0480d')", id, id*7919%soakAccounts))
		}
		s.run("INSERT INTO account VALUES " + strings.Join(rows, ", "))
	}
	s.run("CREATE UNIQUE INDEX by_note ON account (note)", "CREATE INDEX by_balance ON account (balance)")
	s.expect("SELECT count(*), sum(id) FROM account WHERE note < '"+fmt.Sprintf("%0480d", 1)+"'", "1 0")
	for range 500 { // to fill the plan cache
		s.readBalance(s.client, 0)
	}
	return s
}

// readBalance uses a statement that no session has seen.
func (s *soak) readBalance(c *client, id int) {
	s.serial++
	c.expect(fmt.Sprintf("SELECT balance AS b%d FROM account WHERE id = %d", s.serial, id), fmt.Sprint(s.balances[id]))
}

// visitor connects a session that the test does not hold on to.
func (s *soak) visitor() *client {
	connected, err := s.instance.Connect(session.Login{Owner: true, Hosts: []string{"localhost"}, Database: "test"})
	must(s.t, err)
	return &client{Session: connected, instance: s.instance, t: s.t}
}

func (s *soak) transfer(c *client) {
	from, to, amount := s.random.IntN(soakAccounts), s.random.IntN(soakAccounts), 1+s.random.IntN(100)
	c.run(s.begin...)
	s.readBalance(c, from)
	c.run(
		fmt.Sprintf("UPDATE account SET balance = balance - %d WHERE id = %d", amount, from),
		fmt.Sprintf("UPDATE account SET balance = balance + %d WHERE id = %d", amount, to),
		fmt.Sprintf("DELETE FROM job WHERE id < %d", s.serial-20), fmt.Sprintf("INSERT INTO job VALUES (%d)", s.serial))
	if s.random.IntN(5) == 0 {
		c.run("ROLLBACK")
		return
	}
	c.run("COMMIT")
	s.balances[from] -= amount
	s.balances[to] += amount
}

func expectBalances(c *client, balances []int) {
	weighted, negative := 0, 0
	for id, balance := range balances {
		if weighted += id * balance; balance < 0 {
			negative++
		}
	}
	c.expect("SELECT count(*), sum(id * balance) FROM account", fmt.Sprint(soakAccounts, weighted))
	c.expect("SELECT count(*) FROM account WHERE balance < 0", fmt.Sprint(negative))
}

// checkLocks locks a range, has it evicted, and tries its rows from another session.
func (s *soak) checkLocks(other *client) {
	refusal := map[*session.Engine]string{engine.MariaDB: "error 1205", engine.Postgres: "error 55P03"}[s.instance.Engine]
	if refusal == "" {
		return
	}
	const probe = "SELECT id FROM account WHERE id = %d FOR UPDATE NOWAIT"
	low := s.random.IntN(soakAccounts - 400)
	s.run("BEGIN", fmt.Sprintf("SELECT id FROM account WHERE id BETWEEN %d AND %d FOR UPDATE", low, low+300))
	expectBalances(other, s.balances)
	other.expect(fmt.Sprintf(probe, low+s.random.IntN(300)), refusal)
	other.expect(fmt.Sprintf(probe, low+350), fmt.Sprint(low+350))
	s.run("COMMIT")
}

func (s *soak) round(number int) {
	if number%4 == 0 {
		s.reader.run(s.beginReading...)
		s.seen = slices.Clone(s.balances)
	}
	expectBalances(s.reader, s.seen)
	visitor := s.visitor()
	for range 10 {
		s.transfer(s.client)
		s.transfer(visitor)
	}
	s.checkLocks(visitor)
	name := fmt.Sprint("scratch", number)
	visitor.run("CREATE TEMPORARY TABLE own (id INT)", "INSERT INTO own SELECT id FROM job")
	visitor.Close()
	s.run("CREATE TABLE "+name+" (id INT PRIMARY KEY, note VARCHAR(500))", "INSERT INTO "+name+" SELECT id, note FROM account WHERE id < 300",
		"CREATE INDEX of_"+name+" ON "+name+" (note)", "ALTER TABLE "+name+" ADD COLUMN extra INT", "DROP TABLE "+name)
	if number%4 == 3 {
		s.reader.run("COMMIT")
	}
	if bytes, evictions := s.instance.Resident(); bytes > int64(soakCache) || evictions == 0 {
		s.t.Fatalf("the cache holds %d bytes after %d evictions", bytes, evictions)
	}
}

// TestSoak holds results and locks to a model while the data is evicted, and the heap to its size
// after the first half of the run, by when every bounded cache and log should be full.
func TestSoak(t *testing.T) {
	const quickCycles, slack = 4, 1 << 20
	var soaks []*soak
	for _, e := range engine.All {
		soaks = append(soaks, newSoak(t, e))
	}
	var heaps []uint64
	for start, cycle := time.Now(), 0; !t.Failed() && (cycle < quickCycles || time.Since(start) < *soakFor); cycle++ {
		began := time.Now()
		for _, s := range soaks {
			for i := range 4 {
				s.round(4*cycle + i)
			}
			s.instance.Purge()
		}
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // which empties the pools
		runtime.ReadMemStats(&stats)
		if heaps = append(heaps, stats.HeapAlloc); cycle%20 == 0 {
			t.Logf("%v: cycle %d, heap %d KiB, %d goroutines", time.Since(start).Round(time.Second), cycle, stats.HeapAlloc>>10, runtime.NumGoroutine())
		}
		if *soakFor != 0 {
			time.Sleep(2 * time.Since(began)) // so that it can run beside other work
		}
	}
	// The least of the last quarter leaves out the store's passing buffers.
	quarter := max(1, len(heaps)/4)
	middle, end := slices.Max(heaps[:max(1, len(heaps)/2)]), slices.Min(heaps[len(heaps)-quarter:])
	if t.Logf("%d cycles: at most %d KiB in the first half, %d KiB at the end", len(heaps), middle>>10, end>>10); end > middle+slack {
		t.Error("the heap has grown")
	}
}
