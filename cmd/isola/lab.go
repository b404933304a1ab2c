package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/isola/isola/internal/web"
)

// A pageAddress is a flag that takes only a loopback address.
type pageAddress string

func (a *pageAddress) String() string { return string(*a) }
func (*pageAddress) Type() string     { return "address" }

func (a *pageAddress) Set(text string) error {
	address, err := web.Loopback(text)
	*a = pageAddress(address)
	return err
}

func labCommand() *cobra.Command {
	listen := pageAddress("127.0.0.1:0")
	cmd := &cobra.Command{
		Use:   "lab",
		Short: "See versions, locks, waits and anomalies in a browser",
		Long: `Print the address of a page on which to play sessions step by step, analyse schedules and compare
engines, and serve it until Ctrl-C. The page works offline, and only from this machine.`,
		Example: `  isola lab
  isola lab --listen 127.0.0.1:8080`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			api, err := web.Lab(cmd.Context())
			if err != nil {
				return failed{err}
			}
			site, err := web.Listen(cmd.Context(), string(listen))
			if err != nil {
				return failed{fmt.Errorf("%w; choose another address with --listen", err)}
			}
			defer site.Start(api)()
			_, _ = fmt.Fprintf(cmd.OutOrStdout(), "Isola's lab is open until Ctrl-C, at:\n  %s\n", site.URL())
			<-cmd.Context().Done()
			return nil
		},
	}
	cmd.Flags().Var(&listen, "listen", "the loopback `address` to listen on; port 0 is any free one")
	return cmd
}
