package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

func pgbench(ctx context.Context, target *server, args ...string) (string, error) {
	return output(ctx, "pgbench", append(args, "postgres://postgres:"+target.password+"@127.0.0.1:"+target.port+"/postgres")...)
}

func (s settings) fillForPgbench(ctx context.Context, target *server) error {
	_, err := pgbench(ctx, target, "--initialize", fmt.Sprint("--scale=", s.scale))
	return err
}

var pgbenchRate = regexp.MustCompile(`tps = ([\d.]+)`)

func (s settings) measurePgbench(ctx context.Context, target *server, script string) (rate, latency float64, err error) {
	logs, err := os.MkdirTemp("", "isola-pgbench-")
	if err != nil {
		return 0, 0, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(logs)) }()
	mode := "prepared"
	if s.text {
		mode = "simple"
	}
	report, err := pgbench(ctx, target, "--builtin="+script, "--protocol="+mode,
		fmt.Sprint("--client=", s.threads), fmt.Sprint("--jobs=", min(s.threads, runtime.NumCPU())), fmt.Sprint("--time=", s.seconds()),
		"--log", "--sampling-rate=0.1", "--log-prefix="+filepath.Join(logs, "log"))
	if err != nil {
		return 0, 0, err
	}
	found := pgbenchRate.FindStringSubmatch(report)
	if found == nil {
		return 0, 0, fmt.Errorf("no figures in pgbench's report:\n%s", report)
	}
	if rate, err = strconv.ParseFloat(found[1], 64); err == nil {
		latency, err = loggedLatency(logs)
	}
	return rate, latency, err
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
	slices.Sort(all)
	return all[len(all)*99/100], nil
}
