package isolatest

import (
	"slices"
	"time"

	"github.com/isola/isola/internal/session"
)

const (
	defaultBudget   = 50_000
	defaultPatience = 5 * time.Second
)

// An Option is for [New] or [Explore]. What is given to New also holds for exploring that database.
type Option func(*config)

type config struct {
	engine    *session.Engine
	login     session.Login
	migration *migration
	accepted  []string
	expected  []error
	budget    int
	patience  time.Duration
	replay    []int
}

func (c config) with(options []Option) config {
	for _, o := range options {
		o(&c)
	}
	return c
}

// Accept lets anomalies pass whose patterns, as their reports print them, are among these.
func Accept(patterns ...string) Option {
	return func(c *config) { c.accepted = slices.Concat(c.accepted, patterns) }
}

// Expect names errors that an explored function may return, such as "sold out". Any other fails the test.
func Expect(errs ...error) Option {
	return func(c *config) { c.expected = slices.Concat(c.expected, errs) }
}

// Budget sets how many interleavings a search may run, by default 50,000. One that needs more fails the test.
func Budget(interleavings int) Option {
	return func(c *config) { c.budget = max(interleavings, 1) }
}

// Patience sets how long an explored function may be blocked outside the database, by default five
// seconds. One that computes or sleeps gets ten times as long.
func Patience(limit time.Duration) Option {
	return func(c *config) { c.patience = limit }
}

// Replay runs only the interleaving that a failure has printed. Each number is the function that
// takes the next step, counting from 1.
func Replay(schedule ...int) Option {
	return func(c *config) { c.replay = append([]int{}, schedule...) }
}
