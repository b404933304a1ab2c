package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/pflag"

	"github.com/isola/isola/internal/detect"
)

type detectFlags struct {
	on, fail bool
	allowed  string
}

func (f *detectFlags) add(flags *pflag.FlagSet) {
	flags.BoolVar(&f.on, "detect", false, "report lost updates, write skew and other anomalies")
	flags.BoolVar(&f.fail, "fail-on-anomaly", false, "detect, and exit with 1 at shutdown if there was one")
	flags.StringVar(&f.allowed, "allow-anomalies", "", "detect, but accept the patterns in a `file`")
}

// options returns nil if detection is off.
func (f *detectFlags) options(out io.Writer) (o *detect.Options, err error) {
	if f.on || f.fail || f.allowed != "" {
		o = &detect.Options{Output: out}
	}
	if f.allowed != "" {
		o.Allowed, err = detect.ReadAllowed(f.allowed)
	}
	return o, err
}

// verdict is the error, if any, with which a server is to end.
func (f *detectFlags) verdict(d *detect.Detector) (err error) {
	if !f.fail {
		return nil
	}
	for _, r := range d.Anomalies() {
		err = errors.Join(err, fmt.Errorf("anomaly: %s in database %s, pattern %s, count %d", r.Kind, r.Database, r.Pattern, r.Count))
	}
	if why := d.Incomplete(); why != "" {
		err = errors.Join(err, errors.New("anomalies may have been missed, since the detector dropped history: "+why))
	}
	return err
}
