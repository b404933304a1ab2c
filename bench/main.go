// Command bench sets Isola beside a real MariaDB under sysbench, or a real PostgreSQL under
// pgbench, and prints median ratios.
//
//	go run ./bench [-loads oltp_read_write,oltp_write_only] [-rounds 5] [-time 10s]
//	go run ./bench -engine postgres [-loads tpcb-like,select-only]
//
// It needs mariadbd, mariadb-install-db and sysbench on the PATH, or else postgres, initdb,
// pg_isready and pgbench. Both servers run on loopback in a scratch directory, sync every commit
// and have all the data in memory. They take turns, so that a noisy machine slows both alike.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

type settings struct {
	contest
	engine                               string
	tables, rows, scale, threads, rounds int
	duration                             time.Duration
	text                                 bool
}

func (s settings) seconds() int { return max(1, int(s.duration.Seconds())) }

// A contest is an engine's real server and the tool that loads it.
type contest struct {
	usualLoad string
	startPeer func(ctx context.Context, dir string) (*server, error)
	fill      func(settings, context.Context, *server) error
	// measure returns the transactions a second and the 99th percentile of their latency, in milliseconds.
	measure func(s settings, ctx context.Context, target *server, load string) (rate, latency float64, err error)
}

var contests = map[string]contest{
	"mariadb":  {"oltp_read_write", startMariaDB, settings.fillForSysbench, settings.measureSysbench},
	"postgres": {"tpcb-like", startPostgres, settings.fillForPgbench, settings.measurePgbench},
}

func main() {
	var s settings
	flag.StringVar(&s.engine, "engine", "mariadb", "mariadb or postgres")
	loads := flag.String("loads", "", "sysbench's or pgbench's scripts, separated by commas (default oltp_read_write or tpcb-like)")
	dir := flag.String("dir", os.TempDir(), "where to put the data; it should be on a real disk")
	flag.IntVar(&s.tables, "tables", 4, "sysbench's tables")
	flag.IntVar(&s.rows, "rows", 250_000, "rows in each of them")
	flag.IntVar(&s.scale, "scale", 10, "pgbench's scale")
	flag.IntVar(&s.threads, "threads", 16, "clients")
	flag.IntVar(&s.rounds, "rounds", 5, "turns that each server gets")
	flag.DurationVar(&s.duration, "time", 10*time.Second, "length of a turn")
	flag.BoolVar(&s.text, "text", false, "send statements as text instead of preparing them")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	s.contest = contests[s.engine]
	err := run(ctx, s, strings.Split(cmp.Or(*loads, s.usualLoad), ","), *dir)
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, s settings, loads []string, parent string) (err error) {
	if s.startPeer == nil {
		return fmt.Errorf("unknown engine %q", s.engine)
	}
	dir, err := os.MkdirTemp(parent, "isola-bench-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	var servers []*server
	for _, start := range []func(context.Context, string) (*server, error){s.startIsola, s.startPeer} {
		running, err := start(ctx, dir)
		if err != nil {
			return err
		}
		defer running.stop()
		fmt.Fprintf(os.Stderr, "loading %s\n", running.name)
		if err := s.fill(s, ctx, running); err != nil {
			return err
		}
		servers = append(servers, running)
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintf(table, "load\tIsola /s\t%s /s\tratio\trange\tIsola p99 ms\t%[1]s p99 ms\n", servers[1].name)
	for _, load := range loads {
		isola, peer, err := s.compare(ctx, servers[0], servers[1], load)
		if err != nil {
			return err
		}
		ratios := make([]float64, s.rounds)
		for i := range ratios {
			ratios[i] = isola.rates[i] / peer.rates[i]
		}
		_, _ = fmt.Fprintf(table, "%s\t%.0f\t%.0f\t%.2fx\t%.2f-%.2f\t%.1f\t%.1f\n", load, median(isola.rates), median(peer.rates),
			median(ratios), slices.Min(ratios), slices.Max(ratios), median(isola.latencies), median(peer.latencies))
	}
	return table.Flush()
}

// A series is one server's results, a round at a time.
type series struct{ rates, latencies []float64 }

// compare gives each server a turn to warm up, and then the measured rounds.
func (s settings) compare(ctx context.Context, isola, peer *server, load string) (_, _ series, err error) {
	results := map[*server]*series{isola: {}, peer: {}}
	order := []*server{isola, peer}
	for round := 0; round <= s.rounds; round++ {
		for _, turn := range order {
			rate, latency, err := s.measure(s, ctx, turn, load)
			if err != nil {
				return series{}, series{}, err
			}
			if r := results[turn]; round > 0 {
				fmt.Fprintf(os.Stderr, "%s, round %d: %s %.0f/s\n", load, round, turn.name, rate)
				r.rates, r.latencies = append(r.rates, rate), append(r.latencies, latency)
			}
		}
		slices.Reverse(order)
	}
	return *results[isola], *results[peer], nil
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
