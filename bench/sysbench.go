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
		fmt.Sprint("--time=", s.seconds()), "--db-ps-mode="+mode, "--percentile=99", command)
}

func (s settings) fillForSysbench(ctx context.Context, target *server) error {
	_, err := s.sysbench(ctx, target, "oltp_read_write", "prepare")
	return err
}

var figures = regexp.MustCompile(`(?s)transactions: +\d+ +\(([\d.]+) per sec.*99th percentile: +([\d.]+)`)

func (s settings) measureSysbench(ctx context.Context, target *server, script string) (rate, latency float64, err error) {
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
