package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/isola/isola/bench/internal/timing"
)

// A contest is a list of loads on fresh contenders, of which Isola is the first.
type contest struct {
	venue string // mariadb, postgres or embedded
	start func(ctx context.Context, venue, dir string) ([]*contender, error)
	loads []load
}

// A load is one line of the results.
type load struct {
	name   string
	target float64 // the ratio to reach, in the main table
	rows   int     // the size, in the wide list
	data   *dataset
	warmUp func(context.Context, *contender) error
	turn   func(context.Context, *contender) (timing.Result, error)
	fills  *dataset // what its turns leave filled
	// check is a query to which all contenders must give one answer after their turns.
	check string
}

func (l load) title(venue string) string {
	if l.rows == 0 {
		return "main/" + venue + "/" + l.name
	}
	return fmt.Sprintf("wide/%s/%d/%s", venue, l.rows, l.name)
}

// A dataset is filled before the first load that needs it.
type dataset struct {
	fill func(context.Context, *contender) error
}

// A standing is one contender's results in a load, a round at a time.
type standing struct {
	name             string
	rates, latencies []float64
	memory           float64 // megabytes, after its last turn
}

// An outcome sets Isola beside its fastest peer.
type outcome struct {
	load
	venue       string
	isola, peer standing
}

func (o outcome) ratios() []float64 {
	ratios := make([]float64, len(o.isola.rates))
	for i := range ratios {
		ratios[i] = o.isola.rates[i] / o.peer.rates[i]
	}
	return ratios
}

func (o outcome) ratio() float64 { return median(o.ratios()) }

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// play goes on past a load that fails, so that a long run still yields the other figures.
func (s *settings) play(ctx context.Context, c contest) (outcomes []outcome, err error) {
	dir, err := os.MkdirTemp(s.dir, c.venue)
	if err != nil {
		return nil, err
	}
	contenders, err := c.start(ctx, c.venue, dir)
	defer func() {
		for _, contender := range contenders {
			contender.stop()
		}
		err = errors.Join(err, os.RemoveAll(dir))
	}()
	if err != nil {
		return nil, err
	}
	var filled *dataset
	for _, l := range c.loads {
		start := time.Now()
		if l.data != nil && l.data != filled {
			for _, contender := range contenders {
				if failure := l.data.fill(ctx, contender); failure != nil {
					return outcomes, errors.Join(err, fmt.Errorf("filling %s: %w", contender.name, failure))
				}
			}
			filled = l.data
		}
		o, failure := s.compare(ctx, l, contenders)
		if ctx.Err() != nil {
			return outcomes, ctx.Err()
		} else if failure != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", l.title(c.venue), failure))
			continue
		}
		o.venue, filled = c.venue, cmp.Or(l.fills, filled)
		outcomes = append(outcomes, o)
		fmt.Fprintf(os.Stderr, "%6.2fx  %s: %s/s against %s/s, %d rounds in %.0f s\n", o.ratio(), l.title(c.venue),
			figure(median(o.isola.rates)), figure(median(o.peer.rates)), len(o.isola.rates), time.Since(start).Seconds())
	}
	return outcomes, err
}

// wideTurns is the time, in turns, after which a wide load begins no further round.
const wideTurns = 3

func (s *settings) compare(ctx context.Context, l load, contenders []*contender) (outcome, error) {
	standings, order := make([]standing, len(contenders)), make([]int, len(contenders))
	for i, c := range contenders {
		standings[i].name, order[i] = c.name, i
		if l.warmUp != nil {
			if err := l.warmUp(ctx, c); err != nil {
				return outcome{}, fmt.Errorf("%s: %w", c.name, err)
			}
		}
	}
	// A wide load may be a fixed job of several seconds, which needs fewer repeats than a short one.
	start := time.Now()
	enough := func() bool { return l.rows != 0 && time.Since(start) > wideTurns*s.turn }
	for round := 0; round == 0 || round < s.rounds && !enough(); round++ {
		for _, i := range order {
			result, err := l.turn(ctx, contenders[i])
			if err != nil {
				return outcome{}, fmt.Errorf("%s: %w", contenders[i].name, err)
			}
			own := &standings[i]
			own.rates, own.latencies, own.memory = append(own.rates, result.Rate), append(own.latencies, result.P99), contenders[i].memory()
		}
		slices.Reverse(order)
	}
	fastest := slices.MaxFunc(standings[1:], func(a, b standing) int { return cmp.Compare(median(a.rates), median(b.rates)) })
	return outcome{load: l, isola: standings[0], peer: fastest}, agree(ctx, contenders, l.check)
}

func agree(ctx context.Context, contenders []*contender, query string) error {
	if query == "" {
		return nil
	}
	ours, err := contenders[0].answer(ctx, query)
	theirs, failure := contenders[1].answer(ctx, query)
	if err = errors.Join(err, failure); err == nil && (ours != theirs || ours == "") {
		return fmt.Errorf("the answers differ or are empty: %.200q from Isola, %.200q from %s", ours, theirs, contenders[1].name)
	}
	return err
}
