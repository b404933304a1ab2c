// Command bench sets Isola beside a real MariaDB, PostgreSQL and SQLite, and prints median ratios
// as Markdown.
//
//	go run ./bench [-only 'oltp_read_write|TPC-B'] [-rounds 3] [-time 3s] [-chart ratios.svg]
//
// The main table's loads match '^main/', and the wide list's '^wide/'.
//
// It needs mariadbd, mariadb-install-db, sysbench, postgres, initdb, pg_isready, pgbench and a C
// compiler on the PATH, or those that the chosen loads use. The servers run on loopback in a scratch
// directory, sync every commit and have all the data in memory. Contenders take turns, so that a
// noisy machine slows them alike.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"syscall"
	"time"
)

// clients is the number of them in a load that does not state its own.
const clients = 16

type settings struct {
	only       *regexp.Regexp
	rounds     int
	turn, hold time.Duration
	dir, chart string
	isola      string // the program
	list       bool
}

func main() {
	s := settings{only: regexp.MustCompile("")}
	flag.Func("only", "run the loads whose names, as -list prints them, match this regular expression", func(pattern string) (err error) {
		s.only, err = regexp.Compile(pattern)
		return err
	})
	flag.BoolVar(&s.list, "list", false, "print the names of the loads and run nothing")
	flag.IntVar(&s.rounds, "rounds", 3, "turns that each contender gets; a slow wide load gets fewer")
	flag.DurationVar(&s.turn, "time", 3*time.Second, "length of a turn; embedded and wide loads take a fraction of it")
	flag.DurationVar(&s.hold, "hold", 10*time.Second, "how long a snapshot is held beside writers")
	flag.StringVar(&s.dir, "dir", os.TempDir(), "where to put the data; it should be on a real disk")
	flag.StringVar(&s.chart, "chart", "", "write the main table's ratios to this SVG file")
	flag.StringVar(&s.isola, "isola", "", "the server to measure (default: built from this checkout)")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := s.run(ctx)
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// contests returns the chosen loads, in the order of their running.
func (s *settings) contests() []contest {
	all := []contest{
		{"mariadb", s.startServers, s.sysbenchTable()},
		{"postgres", s.startServers, s.pgbenchTable()},
		{"embedded", s.buildEmbedded, s.embeddedTable()},
		{"mariadb", s.startServers, slices.Concat(s.wideList("mariadb", smallSize), s.wideList("mariadb", largeSize))},
		{"postgres", s.startServers, slices.Concat(s.wideList("postgres", smallSize), s.wideList("postgres", largeSize))},
	}
	for i, c := range all {
		all[i].loads = slices.DeleteFunc(c.loads, func(l load) bool { return !s.only.MatchString(l.title(c.venue)) })
	}
	return slices.DeleteFunc(all, func(c contest) bool { return len(c.loads) == 0 })
}

func (s *settings) run(ctx context.Context) (err error) {
	contests := s.contests()
	switch {
	case s.rounds < 1 || flag.NArg() > 0:
		return errors.New("takes only flags, and at least one round")
	case len(contests) == 0:
		return errors.New("-only matches no load; -list prints their names")
	case s.list:
		for _, c := range contests {
			for _, l := range c.loads {
				fmt.Println(l.title(c.venue))
			}
		}
		return nil
	}
	if s.dir, err = os.MkdirTemp(s.dir, "isola-bench-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(s.dir)) }()
	var outcomes []outcome
	for _, c := range contests {
		more, failure := s.play(ctx, c)
		if outcomes, err = append(outcomes, more...), errors.Join(err, failure); ctx.Err() != nil {
			break
		}
	}
	fmt.Print(mainTable(outcomes), wideTable(outcomes))
	if s.chart != "" {
		err = errors.Join(err, os.WriteFile(s.chart, []byte(chart(outcomes)), 0o644))
	}
	return err
}
