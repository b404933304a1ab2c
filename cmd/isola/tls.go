package main

import (
	"crypto/tls"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/isola/isola/internal/server"
	"github.com/isola/isola/internal/textfile"
)

type tlsFlags struct {
	certificate, key string
	server.Security
}

func (f *tlsFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.certificate, "tls-cert", "", "a PEM `file` with the server's certificate, followed by any intermediate ones")
	flags.StringVar(&f.key, "tls-key", "", "a PEM `file` with its private key, not encrypted")
	flags.BoolVar(&f.AllowPlaintext, "allow-plaintext", false, "admit logins without TLS beyond loopback too, as in a CI container")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
}

// load reads the certificate, if there is one.
func (f *tlsFlags) load() error {
	if f.certificate == "" && f.key == "" {
		return nil
	}
	chain, chainErr := textfile.Read(f.certificate)
	key, keyErr := textfile.Read(f.key)
	if err := errors.Join(chainErr, keyErr); err != nil {
		return err
	}
	certificate, err := tls.X509KeyPair([]byte(chain), []byte(key))
	if err != nil {
		return fmt.Errorf("--tls-cert and --tls-key need a certificate and its unencrypted key, both in PEM: %w", err)
	}
	f.Certificate = &certificate
	return nil
}
