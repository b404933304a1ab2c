package main

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/isola/isola/internal/dialect"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/optionfile"
	"github.com/isola/isola/internal/sqlerr"
)

// variableFlags are the system variables that have flags. An option file can set the others too.
var variableFlags = []struct {
	name, usage string
	isSwitch    bool
}{
	{"transaction-isolation", "the default `level`: " + strings.Join(isolation.LevelNames, ", ") + " (default REPEATABLE-READ; for postgres, READ-COMMITTED)", false},
	{"transaction-read-only", "make transactions READ ONLY by default", true},
	{"innodb-snapshot-isolation", "refuse to lock a row that changed after the snapshot; OFF is MariaDB before 11.6.2 (default ON)", true},
	{"innodb-locks-unsafe-for-binlog", "lock as READ COMMITTED does at REPEATABLE READ", true},
	{"innodb-lock-wait-timeout", "`seconds` to wait for a row lock (default 50)", false},
	{"lock-wait-timeout", "`seconds` to wait for a table (default 86400)", false},
	{"read-only", "refuse writes, except from accounts with READ_ONLY ADMIN", true},
	{"isola-skip-routines", "let definitions of routines and triggers pass with a warning and no effect", true},
	{"max-connections", "the most `sessions` at a time (default 1024)", false},
}

func addVariableFlags(flags *pflag.FlagSet) {
	for _, v := range variableFlags {
		if flags.String(v.name, "", v.usage); v.isSwitch {
			flags.Lookup(v.name).NoOptDefVal = "ON"
		}
	}
}

// serverGroups are the groups of an option file that a server reads.
var serverGroups = []string{"mariadb", "mysqld", "server", "mariadbd", "mariadb-10.11", "mysqld-10.11", "mariadbd-10.11"}

// startupVariables returns the server's variables: the defaults, then the file's, then the flags'.
func startupVariables(d dialect.Dialect, file string, flags *pflag.FlagSet, log *slog.Logger) (*dialect.Values, error) {
	var options []optionfile.Option
	if file != "" {
		var err error
		if options, err = optionfile.Read(file, serverGroups...); err != nil {
			return nil, err
		}
	}
	for _, v := range variableFlags {
		if flag := flags.Lookup(v.name); flag.Changed {
			options = append(options, optionfile.Option{
				Name: strings.ReplaceAll(v.name, "-", "_"), Value: flag.Value.String(), HasValue: true, Place: "--" + v.name,
			})
		}
	}
	values := dialect.Defaults(d)
	var lacking []string
	for _, o := range options {
		switch err := applyOption(d, values, o); {
		case errors.Is(err, sqlerr.NotSupported):
			if name := strings.ReplaceAll(o.Name, "_", "-"); !slices.Contains(lacking, name) {
				lacking = append(lacking, name)
			}
		case err != nil:
			return nil, fmt.Errorf("%s: %w", o.Place, err)
		}
	}
	if lacking != nil {
		log.Warn("ignoring options that Isola lacks", "file", file, "options", strings.Join(lacking, ", "))
	}
	return values, nil
}

// applyOption sets the variable that an option names, or returns sqlerr.NotSupported if there is none.
func applyOption(d dialect.Dialect, values *dialect.Values, o optionfile.Option) error {
	name := strings.TrimPrefix(o.Name, "loose_")
	for prefix, implied := range map[string]string{"skip_": "OFF", "disable_": "OFF", "enable_": "ON"} {
		if bare, found := strings.CutPrefix(name, prefix); found && !o.HasValue {
			name, o.Value, o.HasValue = bare, implied, true
		}
	}
	if name == "default_time_zone" {
		name = "time_zone"
	}
	v, err := d.Variable(name)
	if err == nil && v.OfTransaction {
		v, err = d.Variable("default_" + name)
	}
	if err != nil || v.SessionOnly {
		return sqlerr.NotSupported
	}
	if !o.HasValue && v.Switch {
		o.Value = "ON"
	}
	checked, err := v.Check(name, v.FromText(o.Value), true, true)
	switch {
	case err == nil:
		values.Set(v, checked)
	case v.Fixed || errors.Is(err, sqlerr.NotSupported):
		return sqlerr.NotSupported
	case v.Choices != nil:
		return fmt.Errorf("%s cannot be %q; use one of %s", o.Name, o.Value, strings.Join(v.Choices, ", "))
	case v.Default.Kind().IsNumber():
		return fmt.Errorf("%s cannot be %q; use a number", o.Name, o.Value)
	default:
		return errors.New(d.Describe(err).Message)
	}
	return nil
}
