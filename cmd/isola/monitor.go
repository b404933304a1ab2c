package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/spf13/pflag"

	"github.com/isola/isola/internal/control"
	"github.com/isola/isola/internal/metrics"
	"github.com/isola/isola/internal/session"
)

// monitorFlags say how a server shows itself to its operator.
type monitorFlags struct {
	level   slog.Level
	json    bool
	metrics string
}

func (f *monitorFlags) add(flags *pflag.FlagSet) {
	flags.TextVar(&f.level, "log-level", slog.LevelInfo, "the least `level` to log: debug, info, warn or error")
	flags.BoolVar(&f.json, "log-json", false, "log in JSON")
	flags.StringVar(&f.metrics, "metrics", "", "serve Prometheus metrics at /metrics on this `address`, such as 127.0.0.1:9104")
}

func (f *monitorFlags) logger(out io.Writer) *slog.Logger {
	options := &slog.HandlerOptions{Level: f.level}
	if f.json {
		return slog.New(slog.NewJSONHandler(out, options))
	}
	return slog.New(slog.NewTextHandler(out, options))
}

// open opens an instance with its control socket and its metrics. Stop comes before its Close.
func (f *monitorFlags) open(ctx context.Context, o session.Options) (in *session.Instance, stop func(), err error) {
	var listener net.Listener
	var meter *metrics.Meter
	if f.metrics != "" {
		if listener, err = new(net.ListenConfig).Listen(ctx, "tcp", f.metrics); err != nil {
			return nil, nil, fmt.Errorf("--metrics: %w", err)
		}
		meter = metrics.New()
		o.Meter = meter
	}
	if in, err = session.Open(o); err != nil {
		if listener != nil {
			_ = listener.Close()
		}
		return nil, nil, err
	}
	stopControl := func() {}
	if o.Dir != "" {
		if stop, err := control.Listen(in, o.Dir); err == nil {
			stopControl = stop
		} else {
			o.Log.Warn("no control socket, so isola backup needs the server stopped", "error", err)
		}
	}
	if meter == nil {
		return in, stopControl, nil
	}
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", meter.Handler(in))
	web := &http.Server{Handler: mux, ReadTimeout: 10 * time.Second, WriteTimeout: 10 * time.Second, IdleTimeout: 5 * time.Minute}
	go func() { _ = web.Serve(listener) }()
	o.Log.Info("serving metrics", "url", "http://"+listener.Addr().String()+"/metrics")
	return in, func() { _ = web.Close(); stopControl() }, nil
}
