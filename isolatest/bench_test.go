package isolatest_test

import (
	"testing"

	"github.com/isola/isola/isolatest"
)

// BenchmarkExplore races two functions of five reads each, which have 252 interleavings.
func BenchmarkExplore(b *testing.B) {
	for _, via := range routes {
		b.Run(via.engine+"-"+via.driver, func(b *testing.B) {
			db, runs := isolatest.New(b, via.engine, schema), 0
			for b.Loop() {
				isolatest.Explore(b, db, func(r *isolatest.Race) {
					c := via.connect(r)
					runs++
					r.Go("read", func() (err error) {
						for i := 0; i < 5 && err == nil; i++ {
							_, err = c.read(c)
						}
						return err
					})
				})
			}
			b.ReportMetric(float64(runs)/b.Elapsed().Seconds(), "interleavings/s")
		})
	}
}
