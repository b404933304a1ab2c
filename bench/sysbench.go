package main

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"time"

	"github.com/isola/isola/bench/internal/timing"
)

// seconds is a length as sysbench and pgbench take it.
func seconds(length time.Duration) string {
	return fmt.Sprint("--time=", max(1, int(length.Seconds())))
}

// A sysbench is a script's name and options, of which later ones override earlier.
type sysbench []string

func sysbenchOn(rows int, script string, options ...string) sysbench {
	return append(sysbench{script, "--tables=4", fmt.Sprint("--table-size=", rows/4)}, options...)
}

func (b sysbench) do(ctx context.Context, c *contender, args ...string) (string, error) {
	all := append([]string{
		b[0], "--mysql-host=127.0.0.1", "--mysql-port=" + c.port, "--mysql-user=root", "--mysql-password=" + c.password,
		"--mysql-db=test", fmt.Sprint("--threads=", clients), "--percentile=99",
	}, b[1:]...)
	return output(ctx, "sysbench", append(all, args...)...)
}

func (b sysbench) fill(ctx context.Context, c *contender) error {
	_, err := b.do(ctx, c, "cleanup")
	if err == nil {
		_, err = b.do(ctx, c, "prepare")
	}
	return err
}

var sysbenchFigures = regexp.MustCompile(`(?s)total time: +([\d.]+)s.*total number of events: +(\d+).*99th percentile: +([\d.]+)`)

func (b sysbench) turn(length time.Duration) func(context.Context, *contender) (timing.Result, error) {
	return func(ctx context.Context, c *contender) (timing.Result, error) {
		report, err := b.do(ctx, c, seconds(length), "run")
		if err != nil {
			return timing.Result{}, err
		}
		found, err := numbersIn(report, sysbenchFigures)
		if err != nil {
			return timing.Result{}, err
		}
		return timing.Result{Rate: found[1] / found[0], P99: found[2]}, nil
	}
}

func numbersIn(report string, pattern *regexp.Regexp) (numbers []float64, err error) {
	found := pattern.FindStringSubmatch(report)
	if found == nil {
		return nil, fmt.Errorf("no figures in the report:\n%s", report)
	}
	numbers = make([]float64, len(found)-1)
	for i := 0; i < len(numbers) && err == nil; i++ {
		numbers[i], err = strconv.ParseFloat(found[i+1], 64)
	}
	return numbers, err
}

func (s *settings) sysbenchTable() []load {
	data := &dataset{sysbenchOn(largeSize, "oltp_read_write").fill}
	row := func(script, variant string, target float64, options ...string) load {
		return load{name: script + variant, target: target, data: data, turn: sysbenchOn(largeSize, script, options...).turn(s.turn)}
	}
	return []load{
		row("oltp_point_select", "", 1.25),
		row("oltp_read_only", "", 1.8),
		row("oltp_read_write", "", 2),
		row("oltp_read_write", ", as text", 2, "--db-ps-mode=disable"),
		row("oltp_read_write", ", 200 clients", 2, "--threads=200"),
		row("oltp_write_only", "", 2),
		row("oltp_update_index", "", 2),
	}
}

// otherScripts are those of sysbench that the main table lacks.
func (s *settings) otherScripts(rows int) []load {
	filler := sysbenchOn(rows, "oltp_read_write")
	data := &dataset{filler.fill}
	loads := []load{{name: "sysbench prepare", fills: data, turn: func(ctx context.Context, c *contender) (timing.Result, error) {
		return once(func() error { return filler.fill(ctx, c) })
	}}}
	for _, script := range []string{"select_random_points", "select_random_ranges", "oltp_update_non_index", "oltp_insert", "oltp_delete"} {
		loads = append(loads, load{name: "sysbench " + script, data: data, turn: sysbenchOn(rows, script).turn(s.turn / 3)})
	}
	bulk := sysbench{"bulk_insert"}
	return append(loads, load{name: "sysbench bulk_insert", turn: func(ctx context.Context, c *contender) (timing.Result, error) {
		if err := bulk.fill(ctx, c); err != nil {
			return timing.Result{}, err
		}
		// Its own clock leaves out each client's last statement.
		return once(func() error {
			_, err := bulk.do(ctx, c, "--time=0", fmt.Sprint("--events=", rows), "run")
			return err
		})
	}})
}
