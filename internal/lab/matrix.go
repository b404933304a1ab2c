package lab

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/termtable"
)

// A Setting is one way to run transactions on an engine.
type Setting struct {
	// Level is nil for an engine that has none; Variant names whatever else is set.
	Level   *isolation.Level
	Variant string
	// opening is what a session runs to have the variant, and everywhere what gives it to all.
	opening    []string
	everywhere string
	recorded   []string // the outcome of everywhere
}

const snapshotCheck = "snapshot check"

func (s Setting) title(engine string) string { return strings.TrimSuffix(engine+", "+s.Variant, ", ") }

// settings lists those of a venue's engine, with Isola's default variant first.
func settings(ctx context.Context, venue Venue) (all []Setting, err error) {
	variants := []Setting{{}}
	switch venue.Engine() {
	case "sqlite":
		for _, mode := range []string{"DELETE", "WAL"} {
			pragma := "PRAGMA journal_mode = " + mode
			all = append(all, Setting{Variant: "journal_mode " + mode, opening: []string{pragma}, everywhere: pragma, recorded: []string{"rows (" + strings.ToLower(mode) + ")"}})
		}
		return all, nil
	case "mariadb":
		// MySQL, and MariaDB before 10.6.18, have no such variable.
		const check = "innodb_snapshot_isolation"
		err = onStage(ctx, venue, nil, func(stage Stage) error {
			turn, err := stage.Play(ctx, Step{Session: setupSession, Statement: "SELECT @@" + check})
			if turn.Own.Err == nil {
				variants = nil
				for _, state := range []string{"ON", "OFF"} {
					assignment := check + " = " + state
					variants = append(variants, Setting{nil, snapshotCheck + " " + state, []string{"SET " + assignment}, "SET GLOBAL " + assignment, []string{"ok"}})
				}
			}
			return err
		})
	}
	for _, variant := range variants {
		for level := isolation.ReadUncommitted; level <= isolation.Serializable; level++ {
			variant.Level = &level
			all = append(all, variant)
		}
	}
	return all, err
}

func onStage(ctx context.Context, venue Venue, level *isolation.Level, use func(Stage) error) error {
	stage, err := venue.Open(ctx, level)
	if err != nil {
		return err
	}
	return errors.Join(use(stage), stage.Close())
}

// A Verdict says whether a setting lets an anomaly through.
type Verdict string

// The verdicts.
const (
	Prevented Verdict = "-"
	Happens   Verdict = "yes"
	InWrites  Verdict = "writes"
)

// A Measurement is the verdicts under one setting, by the anomalies' names.
type Measurement struct {
	Engine string
	Setting
	Verdicts map[string]Verdict
}

// Measure tries every anomaly under every setting of a venue.
func Measure(ctx context.Context, venue Venue) (all []Measurement, err error) {
	each, err := settings(ctx, venue)
	for i := 0; err == nil && i < len(each); i++ {
		m := Measurement{venue.Engine(), each[i], map[string]Verdict{}}
		err = onStage(ctx, venue, m.Level, func(stage Stage) (err error) {
			for _, a := range slices.Concat(Anomalies, Phenomena) {
				if m.Verdicts[a.Name], err = m.verdict(ctx, stage, a); err != nil {
					return fmt.Errorf("trying %s: %w", a.Name, err)
				}
			}
			return nil
		})
		all = append(all, m)
	}
	return all, err
}

func (s Setting) verdict(ctx context.Context, stage Stage, a Anomaly) (Verdict, error) {
	for verdict, p := range []probe{a.probe, a.inWrites} {
		if p.script == "" {
			break
		}
		for _, statement := range []string{"DROP TABLE IF EXISTS t", "CREATE TABLE t (id INTEGER PRIMARY KEY, n INTEGER)", "INSERT INTO t VALUES (1, 10), (2, 20)"} {
			if turn, err := stage.Play(ctx, Step{Session: setupSession, Statement: statement}); err != nil {
				return "", err
			} else if turn.Own.Err != nil || turn.Own.Waiting {
				return "", fmt.Errorf("%s: %s", statement, turn.Own)
			}
		}
		if happened, err := p.happens(ctx, stage, append(slices.Clip(s.opening), "BEGIN")); happened || err != nil {
			return []Verdict{Happens, InWrites}[verdict], err
		}
	}
	return Prevented, nil
}

func (m Measurement) row(anomalies []Anomaly) []termtable.Cell {
	row := []termtable.Cell{{Text: m.title(m.Engine)}, {}}
	if m.Level != nil {
		row[1].Text = m.Level.SQL()
	}
	for _, a := range anomalies {
		colors := map[Verdict]termtable.Color{Happens: termtable.Red, InWrites: termtable.Yellow}
		row = append(row, termtable.Cell{Text: string(m.Verdicts[a.Name]), Color: colors[m.Verdicts[a.Name]]})
	}
	return row
}

// standard returns what the SQL standard allows at each level.
func standard() (all []Measurement) {
	for level := isolation.ReadUncommitted; level <= isolation.Serializable; level++ {
		m := Measurement{"SQL standard allows", Setting{Level: &level}, map[string]Verdict{}}
		for i, a := range Phenomena {
			if m.Verdicts[a.Name] = Happens; int(level) > i {
				m.Verdicts[a.Name] = Prevented
			}
		}
		all = append(all, m)
	}
	return all
}

// Matrix lays out measurements, with a key, and then beside the SQL standard's minimums.
func Matrix(measured []Measurement, terminal termtable.Terminal) string {
	render := func(measurements []Measurement, anomalies []Anomaly) string {
		table := termtable.Table{Header: []string{"engine", "level"}}
		for _, a := range anomalies {
			table.Header = append(table.Header, a.Name)
		}
		for _, m := range measurements {
			table.Rows = append(table.Rows, m.row(anomalies))
		}
		return table.Render(terminal)
	}
	key := fmt.Sprintf("%s: it happened.  %s: only through the condition of an UPDATE or DELETE.  %s: it was prevented.\n", Happens, InWrites, Prevented)
	if slices.ContainsFunc(measured, func(m Measurement) bool { return strings.HasPrefix(m.Variant, snapshotCheck) }) {
		key += "The snapshot check is innodb_snapshot_isolation.\n"
	}
	key += "\n"
	for _, a := range Anomalies {
		key += fmt.Sprintf("%-12s %s\n", a.Name, a.Meaning)
	}
	return render(measured, Anomalies) + "\n" + key + "\n" + render(slices.Concat(standard(), measured), Phenomena)
}
