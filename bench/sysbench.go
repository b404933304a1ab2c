package main

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
)

func (s settings) sysbench(ctx context.Context, target *server, script, command string) (string, error) {
	mode := "auto"
	if s.text {
		mode = "disable"
	}
	return output(ctx, "sysbench", script,
		"--mysql-host=127.0.0.1", "--mysql-port="+target.port, "--mysql-user=root", "--mysql-password="+target.password, "--mysql-db=test",
		fmt.Sprint("--tables=", s.tables), fmt.Sprint("--table-size=", s.rows), fmt.Sprint("--threads=", s.threads),
		fmt.Sprint("--time=", max(1, int(s.duration.Seconds()))), "--db-ps-mode="+mode, "--percentile=99", command)
}

var figures = regexp.MustCompile(`(?s)transactions: +\d+ +\(([\d.]+) per sec.*99th percentile: +([\d.]+)`)

// measure returns the transactions a second and the 99th percentile of their latency, in milliseconds.
func (s settings) measure(ctx context.Context, target *server, script string) (rate, latency float64, err error) {
	report, err := s.sysbench(ctx, target, script, "run")
	if err != nil {
		return 0, 0, err
	}
	found := figures.FindStringSubmatch(report)
	if found == nil {
		return 0, 0, fmt.Errorf("no figures in sysbench's report:\n%s", report)
	}
	if rate, err = strconv.ParseFloat(found[1], 64); err == nil {
		latency, err = strconv.ParseFloat(found[2], 64)
	}
	return rate, latency, err
}
