package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"github.com/isola/isola/bench/internal/timing"
)

func (s *settings) pgbenchTable() []load {
	data := &dataset{func(ctx context.Context, c *contender) error {
		_, err := output(ctx, "pgbench", "--initialize", "--scale=10", c.source())
		return err
	}}
	row := func(name string, target float64, parameters string, options ...string) load {
		return load{name: name, target: target, data: data, turn: func(ctx context.Context, c *contender) (timing.Result, error) {
			return s.pgbench(ctx, append(options, c.source()+parameters))
		}}
	}
	return []load{
		row("select-only", 1.8, "", "--select-only", "--protocol=prepared"),
		row("TPC-B", 2, "", "--protocol=prepared"),
		row("TPC-B, simple protocol", 2, "", "--protocol=simple"),
		row("TPC-B, SERIALIZABLE", 2, "&options=-c%20default_transaction_isolation%3Dserializable", "--protocol=prepared", "--max-tries=0"),
	}
}

var pgbenchRate = regexp.MustCompile(`tps = ([\d.]+)`)

func (s *settings) pgbench(ctx context.Context, args []string) (timing.Result, error) {
	logs, err := os.MkdirTemp(s.dir, "pgbench")
	if err != nil {
		return timing.Result{}, err
	}
	report, err := output(ctx, "pgbench", append([]string{
		fmt.Sprint("--client=", clients), fmt.Sprint("--jobs=", min(clients, runtime.NumCPU())), seconds(s.turn),
		"--log", "--sampling-rate=0.1", "--log-prefix=" + filepath.Join(logs, "log"),
	}, args...)...)
	if err != nil {
		return timing.Result{}, err
	}
	found, err := numbersIn(report, pgbenchRate)
	if err != nil {
		return timing.Result{}, err
	}
	latency, err := loggedLatency(logs)
	return timing.Result{Rate: found[0], P99: latency}, err
}

// loggedLatency finds the 99th percentile, which pgbench does not report, in its logs.
func loggedLatency(dir string) (milliseconds float64, _ error) {
	paths, _ := filepath.Glob(filepath.Join(dir, "*"))
	var all []float64
	for _, path := range paths {
		log, err := os.ReadFile(path)
		if err != nil {
			return 0, err
		}
		for line := range strings.Lines(string(log)) {
			var client, transaction, microseconds float64
			if _, err := fmt.Sscan(line, &client, &transaction, &microseconds); err == nil {
				all = append(all, microseconds/1000)
			}
		}
	}
	if len(all) == 0 {
		return 0, errors.New("pgbench logged no transaction")
	}
	return timing.P99(all), nil
}
