package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/lab"
	"github.com/isola/isola/internal/session"
	"github.com/isola/isola/internal/termtable"
)

func matrixCommand() *cobra.Command {
	var where venueFlags
	cmd := &cobra.Command{
		Use:   "matrix",
		Short: "Measure which anomalies each engine and isolation level lets through",
		Long: `Play an interleaving for each anomaly, from a dirty write to write skew, at each isolation level,
and print which ones happened. With --on, measure a real server in the same way.`,
		Example: `  isola matrix
  isola matrix --on postgres://postgres@127.0.0.1:5432`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			venues, err := where.venues()
			if err != nil {
				return err
			}
			var all []lab.Measurement
			for _, venue := range venues {
				measured, err := lab.Measure(cmd.Context(), venue)
				if err != nil {
					return failed{err}
				}
				all = append(all, measured...)
			}
			_, err = io.WriteString(cmd.OutOrStdout(), lab.Matrix(all, termtable.Detect(cmd.OutOrStdout())))
			return err
		},
	}
	cmd.Flags().StringVar(&where.engine, "engine", "", "measure one engine only: mariadb, postgres or sqlite")
	where.addOn(cmd.Flags())
	return cmd
}

// venues returns the one that the flags name, or else each of Isola's engines.
func (f *venueFlags) venues() (all []lab.Venue, err error) {
	if f.on != "" || f.engine != "" {
		venue, err := f.venue()
		return []lab.Venue{venue}, err
	}
	for _, e := range engine.All {
		all = append(all, lab.LocalVenue{Options: session.Options{Engine: e}})
	}
	return all, nil
}
