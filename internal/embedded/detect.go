package embedded

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"sync/atomic"

	"github.com/isola/isola/internal/callsite"
	"github.com/isola/isola/internal/detect"
)

type unitKey struct{}

var lastUnit atomic.Uint64

// WithUnit returns a context whose statements the detector takes as one new unit of work.
func WithUnit(ctx context.Context) context.Context {
	return context.WithValue(ctx, unitKey{}, fmt.Sprint("#", lastUnit.Add(1)))
}

// setDetect takes the parameter detect. Reports go where those of Go's race detector do.
func (s *source) setDetect(text string) error {
	on, err := strconv.ParseBool(text)
	if err != nil {
		return fmt.Errorf("parameter detect cannot be %q; use true or false", text)
	}
	if s.Detect = nil; on {
		s.Detect = &detect.Options{Allowed: s.allowed, Output: os.Stderr}
	}
	return nil
}

// setAllowed takes the parameter allow_anomalies.
func (s *source) setAllowed(file string) (err error) {
	if s.allowed, err = detect.ReadAllowed(file); s.Detect != nil {
		s.Detect.Allowed = s.allowed
	}
	return err
}

// attribute tells the detector, if there is one, whose statement comes next.
func (c *conn) attribute(ctx context.Context) {
	if c.database.Detector() == nil {
		return
	}
	unit, marked := ctx.Value(unitKey{}).(string)
	if !marked && c.tx.ctx != nil {
		unit, _ = c.tx.ctx.Value(unitKey{}).(string)
	}
	c.session.SetSource(detect.Source{Unit: unit, Origin: callsite.Caller()})
}
