package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/isola/isola/internal/detect"
	"github.com/isola/isola/internal/explore"
	"github.com/isola/isola/internal/footprint"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/session"
)

// A Target is an engine under one setting.
type Target struct {
	Engine *session.Engine
	Setting
}

// String names the target, as in "mariadb, snapshot check ON, READ COMMITTED".
func (t Target) String() string {
	if t.Level == nil {
		return t.title(t.Engine.Name)
	}
	return t.title(t.Engine.Name) + ", " + t.Level.SQL()
}

// Targets lists the settings of some engines, at one level unless that is nil. An engine without
// levels counts as serializable. With defaults, whatever else can be set is as the engine starts.
func Targets(ctx context.Context, engines []*session.Engine, level *isolation.Level, defaults bool) (all []Target, err error) {
	for _, e := range engines {
		each, err := settings(ctx, LocalVenue{session.Options{Engine: e}})
		if err != nil {
			return nil, err
		}
		for _, s := range each {
			if (level == nil || *level == *cmp.Or(s.Level, new(isolation.Serializable))) && (!defaults || s.Variant == each[0].Variant) {
				all = append(all, Target{e, s})
			}
		}
	}
	return all, nil
}

// A Finding is what the interleavings of some programs led to on one target.
type Finding struct {
	Target
	explore.Result
	// Err, unless nil, is why the programs cannot run there.
	Err error
	// Problems names the kinds of anomaly, and whatever else went wrong, in sorted order.
	Problems []string
	// Retries is set if a program can lose a conflict, and Deadlocks if that can be a deadlock.
	Retries, Deadlocks bool
	// Errors holds an error of each code that a program met and went on from, such as a duplicate key.
	Errors []Failure
	// Doubt, unless empty, says what the detector may have missed.
	Doubt string
	// Witness is the shortest failing schedule, or nil.
	Witness *Witness
}

// Safe reports whether every interleaving has been tried, and none has failed.
func (f *Finding) Safe() bool {
	return f.Exhausted && f.Err == nil && f.Doubt == "" && f.Witness == nil
}

func (f *Finding) noteProblem(problem string) {
	if i, found := slices.BinarySearch(f.Problems, problem); !found && problem != "" {
		f.Problems = slices.Insert(f.Problems, i, problem)
	}
}

// noteError leaves out an error that follows another, and may only be its consequence.
func (f *Finding) noteError(o Outcome, follows bool) {
	if !follows && !slices.ContainsFunc(f.Errors, func(e Failure) bool { return e.Code == o.Err.Code }) {
		f.Errors = append(f.Errors, *o.Err)
	}
}

// note takes a complete interleaving.
func (f *Finding) note(t *trial) {
	if t.broken == "" && len(t.anomalies) == 0 {
		return
	}
	f.noteProblem(t.broken)
	for _, report := range t.anomalies {
		f.noteProblem(string(report.Kind))
	}
	w := Witness{Target: f.Target, Anomalies: t.anomalies, Broken: t.broken, programs: t.programs, steps: t.played}
	if w.measure(t.outcomes); f.Witness == nil || w.compare(f.Witness) < 0 {
		w.steps = slices.Clone(w.steps)
		f.Witness = new(w)
	}
}

// Explore tries the interleavings of the programs on one target, until none is left, the options'
// budget is spent or the context ends.
func (p *Programs) Explore(ctx context.Context, target Target, o explore.Options) *Finding {
	f := &Finding{Target: target}
	t, err := p.newTrial(ctx, f, o.Full)
	if err == nil {
		f.Result, err = explore.Search(ctx, t.start, o)
		err = errors.Join(err, t.stage.Close())
	}
	if diverged, ok := errors.AsType[*explore.Divergence](err); ok {
		err = fmt.Errorf("%s: the programs do not repeat themselves, as when they depend on the time or on chance: %w", p.path, diverged)
	}
	if !errors.Is(err, explore.ErrStop) {
		f.Err = err
	}
	return f
}

// newTrial runs the setup, once for all interleavings.
func (p *Programs) newTrial(ctx context.Context, f *Finding, full bool) (*trial, error) {
	local, err := LocalVenue{session.Options{Engine: f.Engine}}.OpenLocal(f.Level)
	if err != nil {
		return nil, err
	}
	t := &trial{ctx: ctx, programs: p, local: local, stage: interpret(local, f.Engine.Name), finding: f}
	if t.options = (session.Options{ManualPurge: true, Detect: &detect.Options{}, Trees: new(session.Trees)}); !full {
		t.options.Footprints = new(footprint.Recorder)
	}
	if err = t.setUp(); err == nil {
		t.template, err = local.instance.Template()
	}
	if err = cmp.Or(err, local.dismiss()); err != nil {
		return nil, errors.Join(err, t.stage.Close())
	}
	return t, nil
}

func (t *trial) setUp() error {
	steps := t.programs.setup
	if statement := t.finding.everywhere; statement != "" {
		steps = slices.Concat([]Step{{Session: setupSession, Statement: statement}}, steps)
	}
	for _, step := range steps {
		switch turn, err := t.stage.Play(t.ctx, step); {
		case t.ctx.Err() != nil:
			return explore.ErrStop
		case err != nil:
			return fmt.Errorf("%s:%d: %w", t.programs.path, step.Line, err)
		case turn.Own.Err != nil:
			return &MistakeError{t.programs.path, step, *turn.Own.Err}
		}
	}
	if s := t.local.actor(setupSession).session; s != nil && s.InTransaction() {
		return fmt.Errorf("%s: setup ends inside a transaction; give it a COMMIT", t.programs.path)
	}
	return nil
}

// ballast makes collections rarer, since a search's heap is small and nearly all garbage. Its bytes
// are never touched.
var ballast = sync.OnceValue(func() []byte { return make([]byte, 16<<20) })

// ExploreAll explores the targets side by side, so that each has its share of any time limit. The
// options' Progress gets the totals, from one goroutine at a time.
func (p *Programs) ExploreAll(ctx context.Context, targets []Target, o explore.Options) Findings {
	ballast()
	findings, sofar := make(Findings, len(targets)), make([]explore.Result, len(targets))
	var mu sync.Mutex
	var group sync.WaitGroup
	for i, target := range targets {
		own := o
		if o.Progress != nil {
			own.Progress = func(r explore.Result) {
				mu.Lock()
				defer mu.Unlock()
				var total explore.Result
				sofar[i] = r
				for _, each := range sofar {
					total.Runs, total.Covered = total.Runs+each.Runs, total.Covered+each.Covered/float64(len(sofar))
				}
				o.Progress(total)
			}
		}
		group.Go(func() { findings[i] = p.Explore(ctx, target, own) })
	}
	group.Wait()
	return findings
}

// Findings are those of several targets, with the levels of each variant together, from the weakest.
type Findings []*Finding

// Err returns the first error, unless it only shows that the SQL is another engine's.
func (all Findings) Err() error {
	runs := func(f *Finding) bool { return f.Err == nil }
	for _, f := range all {
		_, mistaken := errors.AsType[*MistakeError](f.Err)
		foreign := mistaken && slices.ContainsFunc(all, runs) &&
			!slices.ContainsFunc(all, func(g *Finding) bool { return g.Engine == f.Engine && runs(g) })
		if f.Err != nil && !foreign {
			return fmt.Errorf("%w (on %s)", f.Err, f.Target)
		}
	}
	return nil
}

// Witness returns the shortest failing schedule, or nil. Of equals it prefers the first engine's
// strongest level, where the failure is least expected.
func (all Findings) Witness() (best *Witness) {
	for _, f := range all {
		if w := f.Witness; w != nil && (best == nil || w.compare(best) < 0 || w.compare(best) == 0 && w.Engine == best.Engine && w.Level != nil && *w.Level > *best.Level) {
			best = w
		}
	}
	return best
}

// Unfinished reports whether any search that could run has left something untried.
func (all Findings) Unfinished() bool {
	return slices.ContainsFunc(all, func(f *Finding) bool { return f.Err == nil && (!f.Exhausted || f.Doubt != "") })
}

// Verdict says in a few words how the programs fare.
func (f *Finding) Verdict() string {
	switch {
	case f.Err != nil:
		return "cannot run"
	case f.Witness != nil && !f.Exhausted:
		return strings.Join(f.Problems, ", ") + " (cut short)"
	case f.Witness != nil:
		return strings.Join(f.Problems, ", ")
	case !f.Safe():
		return "unknown: cut short"
	case f.Retries:
		return "safe with retries"
	}
	return "safe"
}
