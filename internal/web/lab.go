package web

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"strings"
	"time"

	"github.com/isola/isola/examples"
	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/explore"
	"github.com/isola/isola/internal/lab"
	"github.com/isola/isola/internal/textfile"
)

const (
	playTime    = 5 * time.Second
	compareTime = 10 * time.Second
	maxSteps    = 500
	maxSessions = 8 // with setup and assert
)

// A laboratory answers the lab's requests. The page knows a target by its place in targets.
type laboratory struct{ targets []lab.Target }

type target struct{ Engine, Variant, Level string }

// A document is a scenario's text with the target to play it on.
type document struct {
	Name   string
	Text   string
	Target int
	// Pinned is set if the file that it was read from named the target.
	Pinned bool
}

type menu struct {
	Targets []target
	Presets []document
}

// Lab returns the lab's page and what it calls.
func Lab(ctx context.Context) (http.Handler, error) {
	targets, err := lab.Targets(ctx, engine.All, nil, false)
	if err != nil {
		return nil, err
	}
	l := laboratory{targets}
	m, err := l.menu(ctx)
	if err != nil {
		return nil, err
	}
	mux, b := pages("lab.html"), make(bench, 1)
	mux.HandleFunc("GET /api/menu", func(w http.ResponseWriter, _ *http.Request) { send(w, m) })
	mux.Handle("POST /api/import", answer(b, playTime, l.read))
	mux.Handle("POST /api/play", answer(b, playTime, l.play))
	mux.Handle("POST /api/compare", answer(b, compareTime, l.compare))
	mux.Handle("POST /api/schedule", answer(b, playTime, analyze))
	return mux, nil
}

func (l laboratory) menu(ctx context.Context) (m menu, err error) {
	m.Targets = mapped(l.targets, func(t lab.Target) target {
		shown := target{Engine: t.Engine.Name, Variant: t.Variant}
		if t.Level != nil {
			shown.Level = t.Level.SQL()
		}
		return shown
	})
	names, err := fs.Glob(examples.Files, "*.txn")
	for _, name := range names {
		content, readErr := examples.Files.ReadFile(name)
		preset, parseErr := l.read(ctx, upload{name, content})
		m.Presets, err = append(m.Presets, preset), errors.Join(err, readErr, parseErr)
	}
	return m, err
}

// An upload is a file as it was saved, in any encoding.
type upload struct {
	Name    string
	Content []byte
}

func (l laboratory) read(_ context.Context, file upload) (document, error) {
	text, err := textfile.Decode(bytes.NewReader(file.Content))
	if err != nil {
		return document{}, fmt.Errorf("%s: %w", file.Name, err)
	}
	s, err := parse(text)
	if err != nil {
		return document{}, fmt.Errorf("%s: %w", file.Name, err)
	}
	place, pinned := s.Unpin(l.targets)
	return document{strings.TrimSuffix(file.Name, ".txn"), strings.Join(mapped(s.Steps, lab.Step.Source), "\n") + "\n" + s.Trailer(), place, pinned}, nil
}

func parse(text string) (*lab.Scenario, error) {
	s, err := lab.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("line %w", err)
	}
	sessions := map[string]bool{}
	for _, step := range s.Steps {
		sessions[step.Session] = true
	}
	if s.Path = "scenario"; len(s.Steps) > maxSteps || len(sessions) > maxSessions {
		return nil, fmt.Errorf("the lab takes at most %d steps and %d sessions; isola run has no such limit", maxSteps, maxSessions)
	}
	return s, nil
}

// A cell is how a scenario's programs fare on one target.
type cell struct {
	Verdict   string
	Safe      bool
	Deadlocks bool
	Runs      int
	// Error says why they cannot run. Witness is the text of a failing schedule.
	Error, Witness string
}

// compare has a cell for each target.
func (l laboratory) compare(ctx context.Context, d document) ([]cell, error) {
	s, err := parse(d.Text)
	if err != nil {
		return nil, err
	}
	programs, err := s.Programs()
	if err != nil {
		return nil, err
	}
	return mapped(programs.ExploreAll(ctx, l.targets, explore.Options{}), func(f *lab.Finding) cell {
		c := cell{Verdict: f.Verdict(), Safe: f.Safe(), Deadlocks: f.Deadlocks, Runs: f.Runs}
		if f.Err != nil {
			c.Error = cut(f.Err.Error(), maxText)
		} else if f.Witness != nil {
			c.Witness = f.Witness.Schedule().String()
		}
		return c
	}), nil
}
