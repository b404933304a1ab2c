package postgres

import (
	"cmp"
	"errors"
	"strings"
	"unicode"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/isola/isola/internal/dialect/postgres/failure"
	"github.com/isola/isola/internal/dialect/postgres/scram"
	"github.com/isola/isola/internal/session"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/wire"
)

// What a first message has in place of a version, if it is no login.
const (
	cancelRequest = 1234<<16 | (5678 + iota)
	sslRequest
	gssRequest
)

// protocolName is PostgreSQL's for ALPN.
const protocolName = "postgresql"

// startUp takes a connection from its first byte to its first query.
func (c *connection) startUp() error {
	if err := c.socket.BeginLogin(); err != nil {
		return err
	}
	if c.socket.OffersTLS() && c.socket.OpensWithTLS() { // sslnegotiation=direct
		if err := c.socket.StartTLS(protocolName); err != nil {
			return err
		}
	}
	for declined := map[int]bool{}; ; {
		body, err := c.readBody(wire.MaxLoginSize)
		if err != nil {
			return err
		}
		d := decoder{rest: body}
		switch version := d.uint(4); {
		case version == cancelRequest:
			if request := new(pgproto3.CancelRequest); request.Decode(body) == nil {
				c.server.cancel(request)
			}
			return errQuit
		case version == sslRequest && c.socket.OffersTLS():
			c.out = append(c.out, 'S')
			if err = c.flush(); err == nil {
				err = c.socket.StartTLS(protocolName)
			}
			if err != nil {
				return err
			}
		case (version == sslRequest || version == gssRequest) && !declined[version]:
			declined[version], c.out = true, append(c.out, 'N')
			if err := c.flush(); err != nil {
				return err
			}
		case version>>16 != 3:
			return failure.New("0A000", "unsupported frontend protocol %d.%d: server supports 3.0 to 3.2", version>>16, version&0xFFFF)
		case c.socket.LacksTLS():
			return failure.New("28000", "this server needs TLS; connect with sslmode=verify-full, or start it with --allow-plaintext")
		default:
			return c.logIn(version, d)
		}
	}
}

func (c *connection) logIn(version int, d decoder) error {
	login, extensions, err := readParameters(d)
	if err != nil {
		return err
	}
	if version > pgproto3.ProtocolVersion32 || extensions != nil {
		c.write(&pgproto3.NegotiateProtocolVersion{NewestMinorProtocol: uint32(min(version, pgproto3.ProtocolVersion32)), UnrecognizedOptions: extensions})
	}
	login.Hosts, login.Wait, login.Killed = c.socket.Hosts(), c.socket.Wait, c.socket.StopReading
	known := false
	login.Verify = func(verifier []byte) bool {
		if len(verifier) == 0 {
			known = !c.socket.Guard.NeedsPassword
			return known
		}
		known = true
		return c.authenticate(scram.Parse(verifier))
	}
	s, err := c.server.instance.Connect(login)
	if !known {
		c.authenticate(scram.Decoy(c.server.decoySeed, login.User))
	}
	if errors.Is(err, sqlerr.LoginDenied) {
		return cmp.Or(c.broken, err)
	}
	if c.write(&pgproto3.AuthenticationOk{}); err != nil {
		return err
	}
	c.session, c.codec.settings = s, s.Settings
	c.socket.Attach(s)
	c.reportVariables()
	secretSize := 32
	if version < pgproto3.ProtocolVersion32 {
		secretSize = 4
	}
	c.write(c.server.enroll(s, secretSize))
	c.ready()
	return c.broken
}

// readParameters also returns the extensions of the protocol that are asked for; none is known.
func readParameters(d decoder) (login session.Login, extensions []string, err error) {
	if !strings.HasSuffix(string(d.rest), "\x00") || strings.ToValidUTF8(string(d.rest), "") != string(d.rest) {
		return login, nil, violation("invalid startup packet layout: expected terminator as last byte")
	}
	var options [][2]string
	for name := string(d.terminated()); name != "" && err == nil; name = string(d.terminated()) {
		switch text := string(d.terminated()); {
		case name == "user":
			login.User = text
		case name == "database":
			login.Database = text
		case name == "options":
			options, err = parseOptions(text)
		case name == "replication":
			if text != "false" && text != "off" && text != "no" && text != "0" {
				err = sqlerr.NotSupported.New("replication")
			}
		case strings.HasPrefix(name, "_pq_."):
			extensions = append(extensions, name)
		default:
			login.Settings = append(login.Settings, [2]string{name, text})
		}
	}
	if err = cmp.Or(err, d.finish()); err == nil && login.User == "" {
		err = failure.New("28000", "no PostgreSQL user name specified in startup packet")
	}
	login.Database, login.Settings = cmp.Or(login.Database, login.User), append(options, login.Settings...)
	return login, extensions, err
}

// parseOptions reads settings written as "-c name=value" or "--name=value".
func parseOptions(text string) (settings [][2]string, err error) {
	for words := splitWords(text); len(words) > 0; words = words[1:] {
		word := words[0]
		if word == "-c" && len(words) > 1 {
			word, words = word+words[1], words[1:]
		}
		if !strings.HasPrefix(word, "-c") && !strings.HasPrefix(word, "--") {
			return nil, failure.New("42601", "invalid command-line argument for server process: %s", word)
		}
		name, given, ok := strings.Cut(word[2:], "=")
		if !ok {
			return nil, failure.New("42601", "-c %s requires a value", name)
		}
		settings = append(settings, [2]string{strings.ReplaceAll(name, "-", "_"), given})
	}
	return settings, nil
}

// splitWords cuts at each space that no backslash escapes.
func splitWords(text string) (words []string) {
	var word []rune
	escaped := false
	for _, r := range text + "  " {
		switch {
		case escaped || r != '\\' && !unicode.IsSpace(r):
			word, escaped = append(word, r), false
		case r == '\\':
			escaped = true
		case word != nil:
			words, word = append(words, string(word)), nil
		}
	}
	return words
}
