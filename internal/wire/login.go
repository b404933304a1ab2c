package wire

import (
	"time"

	"github.com/isola/isola/internal/session"
	"github.com/isola/isola/internal/sqlerr"
)

// These bound what clients that nobody knows yet can take up.
const (
	// MaxLogins is how many may be logging in at once.
	MaxLogins = 2048
	// MaxLoginSize is for each of their messages.
	MaxLoginSize = 64 << 10
	loginTimeout = 10 * time.Second
)

// BeginLogin starts the time that the client has until Attach, or refuses it as one too many.
func (s *Socket) BeginLogin() error {
	s.ExpectWithin(loginTimeout)
	if s.loggingIn = true; s.logins.Add(1) > MaxLogins {
		return sqlerr.TooManySessions
	}
	return nil
}

// Attach ends a login, and names the session that must end when the client goes away.
func (s *Socket) Attach(running *session.Session) {
	s.endLogin()
	s.running.Store(running)
}

func (s *Socket) endLogin() {
	if s.loggingIn {
		s.loggingIn = false
		s.logins.Add(-1)
	}
}
