package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/server"
	"github.com/isola/isola/internal/session"
	"github.com/isola/isola/internal/store"
	"github.com/isola/isola/internal/web"
)

const passwordVariable = "ISOLA_PASSWORD"

type serveFlags struct {
	tls                                tlsFlags
	detect                             detectFlags
	engine, data, listen, defaultsFile string
	monitor                            monitorFlags
	dashboard                          pageAddress
	memory                             bool
	limits                             session.Memory
	injection                          session.Injection
}

func serveCommand() *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve a database to MariaDB or PostgreSQL clients",
		Long: `Serve a database to MariaDB or PostgreSQL clients, until SIGTERM or Ctrl-C.

The password of root, or of postgres, comes from ` + passwordVariable + `. Without it, a new data
directory gets a generated one, shown once; --memory on a loopback address needs none.
Beyond loopback, every login needs a password, and TLS unless --allow-plaintext waives it.`,
		Example: `  isola serve
  isola serve --engine postgres
  isola serve --memory --fail-on-anomaly
  isola serve --memory --listen 127.0.0.1:3307 --transaction-isolation=READ-COMMITTED`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			options, err := f.options(cmd)
			if err != nil {
				return err
			}
			protocol, err := server.ProtocolOf(options.Engine)
			if err != nil {
				return err
			}
			tuneRuntime(cmd.Context())
			if err := f.serve(cmd.Context(), protocol, cmp.Or(f.listen, protocol.Address), options, cmd.OutOrStdout()); err != nil {
				return failed{err}
			}
			return nil
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(strings.ReplaceAll(strings.ToLower(name), "_", "-"))
	})
	flags.StringVar(&f.engine, "engine", engine.MariaDB.Name, "whose SQL and concurrency rules to follow: mariadb or postgres")
	flags.StringVar(&f.data, "data", "./isola-data", "the data `directory`, created if missing")
	flags.BoolVar(&f.memory, "memory", false, "keep the data in memory only")
	flags.StringVar(&f.listen, "listen", "", "the `address` to listen on (default 127.0.0.1:3306, or 127.0.0.1:5432 for postgres)")
	flags.StringVar(&f.defaultsFile, "defaults-file", "", "an option `file` such as my.cnf; flags win over it")
	f.limits = session.DefaultMemory
	flags.Var(&f.limits.Cache, "cache-size", "how much of the data directory to keep in memory, such as 512M")
	flags.Var(&f.limits.Query, "query-memory", "the most that one statement may hold to sort, join and group")
	flags.Var(&f.limits.Versions, "version-memory", "the most later changes that a snapshot may hold back before it fails")
	flags.Float64Var(&f.injection.Rate, "inject-conflicts", 0, "for testing retries: the `chance`, such as 0.05, that a step of a transaction fails as in a deadlock")
	flags.Uint64Var(&f.injection.Seed, "inject-seed", 0, "the `number` that picks which steps --inject-conflicts fails")
	f.tls.add(cmd)
	flags.Var(&f.dashboard, "dashboard", "show transactions, waits, conflicts and anomalies in a browser, at a loopback `address` such as 127.0.0.1:8080")
	f.monitor.add(flags)
	f.detect.add(flags)
	addVariableFlags(flags)
	cmd.MarkFlagsMutuallyExclusive("data", "memory")
	cmd.MarkFlagsMutuallyExclusive("cache-size", "memory")
	return cmd
}

func (f *serveFlags) options(cmd *cobra.Command) (o session.Options, err error) {
	o.Log = f.monitor.logger(cmd.ErrOrStderr())
	if o.Engine, err = engine.Named(f.engine); err != nil {
		return o, err
	}
	for _, flag := range [][2]string{{"listen", f.listen}, {"metrics", f.monitor.metrics}} {
		if _, _, err := net.SplitHostPort(flag[1]); flag[1] != "" && err != nil {
			return o, fmt.Errorf("--%s: %w; give a host and a port, such as 127.0.0.1:3307", flag[0], err)
		}
	}
	if err := f.tls.load(); err != nil {
		return o, err
	}
	if o.Injection = f.injection; o.Injection.Rate != 0 {
		if err := o.Injection.Check(); err != nil {
			return o, fmt.Errorf("--inject-conflicts: %w", err)
		}
		o.Log.Warn("transactions will fail on purpose", "rate", o.Injection.Rate, "seed", o.Injection.Seed)
	}
	if o.Memory = f.limits; !f.memory {
		o.Files = store.ServerFiles()
		if o.Dir = f.data; o.Dir == "" {
			return o, errors.New("--data needs a directory; use --memory for none")
		}
	}
	if o.Detect, err = f.detect.options(cmd.ErrOrStderr()); err != nil {
		return o, err
	}
	o.Globals, err = startupVariables(o.Engine.Dialect, f.defaultsFile, cmd.Flags(), o.Log)
	return o, err
}

// serve takes the port first, so that a start that cannot succeed creates no directory and uses
// up no generated password.
func (f *serveFlags) serve(ctx context.Context, protocol server.Protocol, address string, options session.Options, out io.Writer) (err error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	defer func() { _ = listener.Close() }()
	listener, ok := f.tls.Guard(listener)
	if !ok {
		return fmt.Errorf("listening on %s, beyond loopback, needs TLS: give --tls-cert and --tls-key, or --allow-plaintext on a network that you trust", address)
	}
	var page *web.Site
	if f.dashboard != "" {
		if page, err = web.Listen(ctx, string(f.dashboard)); err != nil {
			return fmt.Errorf("--dashboard: %w", err)
		}
		defer page.Close()
	}
	instance, stopMonitor, err := f.monitor.open(ctx, options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.detect.verdict(instance.Detector()), instance.Close()) }()
	defer stopMonitor()

	bound := listener.Addr().(*net.TCPAddr)
	password, open := os.Getenv(passwordVariable), server.MayGoWithoutPassword(options.Dir, bound)
	if password == "" && instance.IsNew() && !open {
		// It is shown before it is stored: a crash in between then leaves the directory new.
		password = rand.Text()
		_, _ = fmt.Fprintf(out, "Generated password for %s, shown only now: %s\n", options.Engine.Superuser, password)
	}
	if password != "" || instance.IsNew() {
		if err := instance.SetSuperuser(password); err != nil {
			return err
		}
	}
	announce(out, protocol, bound, options, password != "" || !open)
	if page != nil {
		_, _ = fmt.Fprintf(out, "Its dashboard is at:\n  %s\n", page.URL())
		defer page.Start(web.Dashboard(instance))()
	}
	serving, disconnect := context.WithCancel(context.WithoutCancel(ctx))
	defer disconnect()
	defer context.AfterFunc(ctx, func() {
		instance.StopSessions()
		disconnect()
	})()
	return protocol.Serve(serving, listener, instance)
}

func announce(out io.Writer, protocol server.Protocol, bound *net.TCPAddr, o session.Options, needsPassword bool) {
	where, host := "in "+o.Dir, bound.IP.String()
	if o.Dir == "" {
		where = "in memory"
	}
	if bound.IP.IsUnspecified() {
		host = "127.0.0.1"
	}
	_, _ = fmt.Fprintf(out, "Isola is serving the %s engine on %s, with its data %s. Connect with:\n  %s %s\n",
		o.Engine.Name, bound, where, protocol.Client(host, bound.Port, o.Engine.Superuser, needsPassword), o.Engine.Database)
}
