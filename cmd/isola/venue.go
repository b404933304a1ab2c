package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/isola/isola/internal/detect"
	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/lab"
	"github.com/isola/isola/internal/lab/remote"
)

var errNoLevels = errors.New("SQLite has no isolation levels to choose with --level")

// venueFlags say where, and at which level, the lab's commands play.
type venueFlags struct{ engine, level, on string }

func (f *venueFlags) addEngine(flags *pflag.FlagSet) {
	flags.StringVar(&f.engine, "engine", "", "whose SQL and concurrency rules to follow: mariadb, postgres or sqlite (default "+engine.MariaDB.Name+")")
}

func (f *venueFlags) addLevel(flags *pflag.FlagSet) {
	flags.StringVar(&f.level, "level", "", "the isolation `level` that sessions start with: "+strings.Join(isolation.LevelNames, ", "))
}

func (f *venueFlags) addOn(flags *pflag.FlagSet) {
	flags.StringVar(&f.on, "on", "", "the `URL` of a real server to use instead: mariadb://USER[:PASSWORD]@HOST[:PORT], postgres://… or sqlite:")
}

// venue returns the real server, or else Isola in memory.
func (f *venueFlags) venue() (lab.Venue, error) {
	if f.on == "" {
		return f.local()
	}
	server, err := remote.NewVenue(f.on)
	if err == nil && f.engine != "" && !strings.EqualFold(f.engine, server.Engine()) {
		err = fmt.Errorf("--engine is %s, but --on names a %s server", f.engine, server.Engine())
	}
	if err == nil && f.level != "" && server.Engine() == "sqlite" {
		err = errNoLevels
	}
	return server, err
}

// place returns where to play a scenario. The flags win over its defaults.
func (f *venueFlags) place(defaults lab.Defaults) (lab.Venue, *isolation.Level, error) {
	chosen := *f
	if f.engine == "" && f.on == "" && defaults.Engine != nil {
		chosen.engine = defaults.Engine.Name
	}
	venue, err := chosen.venue()
	if err != nil {
		return nil, nil, err
	}
	level, err := f.chosenLevel()
	if level == nil && venue.Engine() != engine.SQLite.Name {
		level = defaults.Level
	}
	return venue, level, err
}

func (f *venueFlags) local() (venue lab.LocalVenue, err error) {
	venue.Options.Detect = &detect.Options{}
	if venue.Options.Engine = engine.MariaDB; f.engine != "" {
		venue.Options.Engine, err = engine.Named(f.engine)
	}
	if f.level != "" && venue.Options.Engine == engine.SQLite {
		err = errNoLevels
	}
	return venue, err
}

// chosenLevel returns nil for the engine's default.
func (f *venueFlags) chosenLevel() (*isolation.Level, error) {
	if f.level == "" {
		return nil, nil
	}
	return lab.LevelNamed(f.level)
}
