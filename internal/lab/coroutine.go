package lab

import "iter"

// A coroutine runs one job after another on a stack of its own, taking turns with its caller.
type coroutine struct {
	job   func()
	next  func() (struct{}, bool)
	yield func(struct{}) bool
	// stop ends it. It must have no job.
	stop func()
}

func newCoroutine() *coroutine {
	c := &coroutine{}
	c.next, c.stop = iter.Pull(func(yield func(struct{}) bool) {
		for c.yield = yield; ; {
			if c.job(); !yield(struct{}{}) {
				return
			}
		}
	})
	return c
}

// resume returns when the job has ended or has called pause.
func (c *coroutine) resume() { c.next() }

func (c *coroutine) pause() { c.yield(struct{}{}) }
