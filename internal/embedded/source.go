package embedded

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/isola/isola/internal/bytesize"
	"github.com/isola/isola/internal/dialect"
	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/session"
)

// A source is what a data source name asks for.
type source struct {
	session.Options
	name    string // of a shared database in memory
	login   session.Login
	allowed []string // patterns of anomalies
}

// parseSource checks all of a name, so that a mistake in it creates no directory.
func parseSource(dsn string) (*source, error) {
	place, query, _ := strings.Cut(dsn, "?")
	s := &source{Options: session.Options{Engine: engine.MariaDB}}
	if err := s.locate(strings.TrimPrefix(place, "file:")); err != nil {
		return nil, err
	}
	var variables [][2]string
	sizes := map[string]*bytesize.Size{"cache_size": &s.Memory.Cache, "query_memory": &s.Memory.Query, "version_memory": &s.Memory.Versions}
	// The order counts, as it would for statements, and url.ParseQuery does not keep it.
	for parameter := range strings.FieldsFuncSeq(query, func(r rune) bool { return r == '&' }) {
		name, text, _ := strings.Cut(parameter, "=")
		text, err := url.QueryUnescape(text)
		switch name = strings.ToLower(name); {
		case err != nil:
			err = fmt.Errorf("parameter %s: %w", name, err)
		case name == "engine":
			s.Engine, err = engine.Named(text)
		case name == "inject_conflicts" || name == "inject_seed":
			err = s.inject(name, text)
		case name == "detect":
			err = s.setDetect(text)
		case name == "allow_anomalies":
			err = s.setAllowed(text)
		case sizes[name] != nil:
			if err = sizes[name].Set(text); err != nil {
				err = fmt.Errorf("parameter %s cannot be %q; %w", name, text, err)
			}
		case name == "database":
			s.login.Database = text
		default:
			variables = append(variables, [2]string{name, unquote(text)})
		}
		if err != nil {
			return nil, err
		}
	}
	s.login.Database = cmp.Or(s.login.Database, s.Engine.Database)
	if manners[s.Engine.Name].ownParameters {
		s.login.Settings = variables
		return s, nil
	}
	for _, v := range variables {
		if err := s.addVariable(v[0], v[1]); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// ParseEngine reads an engine's name and any parameters, as in "postgres?timezone=UTC".
func ParseEngine(text string) (*session.Engine, session.Login, error) {
	name, parameters, _ := strings.Cut(text, "?")
	s, err := parseSource("mem:?engine=" + url.QueryEscape(name) + "&" + parameters)
	if err != nil {
		return nil, session.Login{}, err
	}
	return s.Engine, s.login, nil
}

// inject sets up this source's connections alone, so that another can share the database in peace.
func (s *source) inject(name, text string) (err error) {
	s.login.Injection = cmp.Or(s.login.Injection, &session.Injection{})
	if i := s.login.Injection; name == "inject_seed" {
		if i.Seed, err = strconv.ParseUint(text, 10, 64); err != nil {
			return fmt.Errorf("parameter %s cannot be %q; use a whole number", name, text)
		}
	} else if i.Rate, err = strconv.ParseFloat(text, 64); err != nil || i.Check() != nil {
		return fmt.Errorf("parameter %s cannot be %q; use a chance from 0 to 1, such as 0.05", name, text)
	}
	return nil
}

func (s *source) locate(place string) (err error) {
	name, inMemory := strings.CutPrefix(place, "mem:")
	switch {
	case inMemory:
		s.name = name
	case place == ":memory:":
	case place == "" || strings.Contains(place, "://") || strings.Contains(place, "@tcp("):
		// The name is left out, since a server's address may hold a password.
		return errors.New("the data source must be a directory, such as ./data, or mem:NAME")
	default:
		s.Dir, err = filepath.Abs(place)
	}
	return err
}

// unquote takes a value as MySQL's driver wants it too.
func unquote(text string) string {
	if len(text) > 1 && text[0] == '\'' && text[len(text)-1] == '\'' {
		return text[1 : len(text)-1]
	}
	return text
}

func (s *source) addVariable(name, text string) error {
	d := s.Engine.Dialect
	v, err := d.Variable(name)
	if err == nil && v.OfTransaction {
		name = "default_" + name
		v, err = d.Variable(name)
	}
	if err != nil {
		return fmt.Errorf("unknown parameter %q for the %s engine", name, s.Engine.Name)
	}
	to, err := v.Check(name, v.FromText(text), false, false)
	switch {
	case err != nil && v.Choices != nil && !v.GlobalOnly && dialect.MatchChoice(v.Choices, text) < 0:
		return fmt.Errorf("parameter %s cannot be %q; use one of %s", name, text, strings.Join(v.Choices, ", "))
	case err != nil:
		return fmt.Errorf("parameter %s=%s: %s", name, text, d.Describe(err).Message)
	}
	if v.Apply != nil {
		settings := dialect.Settings{Autocommit: true}
		if v.Apply(&settings, to); !settings.Autocommit {
			return fmt.Errorf("parameter %s cannot be off, since the pool would roll back every statement; use BeginTx", name)
		}
	}
	s.login.Settings = append(s.login.Settings, [2]string{name, text})
	return nil
}
