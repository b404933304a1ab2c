package lab

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/isola/isola/internal/dialect"
	"github.com/isola/isola/internal/dialect/mariadb"
	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/dialect/postgres/scram"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// A manner is how an engine's protocol and its usual driver present things, so that outcomes
// here read as those of a real server.
type manner struct {
	// several is set if a step may hold several statements, of which the last gives the outcome.
	several bool
	// parameters is set if there are no accounts, and \connect takes a data source's parameters.
	parameters bool
	// levelVariable holds the level that transactions start with, as level spells it.
	levelVariable string
	level         func(isolation.Level) string
	accepts       func(verifier []byte, password string) bool
	failure       func(error, *sqlerr.Report) *Failure
	text          func(value.Value, value.Type, *dialect.Settings) string
	syntax        syntax
	// setLevel, followed by a level, sets it for a session.
	setLevel string
	cause    func(code string) cause
}

// A cause is what an error means for a program.
type cause uint8

const (
	mistake  cause = iota // the statement is wrong, whatever others do
	refusal               // the data does not allow it
	conflict              // the transaction lost to another, and may be retried
	deadlock              // so, in a cycle of waits
)

// causeOfState goes by the SQL standard's codes.
func causeOfState(state string) cause {
	switch {
	case state == "40P01":
		return deadlock
	case state == "40001" || state == "55P03":
		return conflict
	case state == "25P02" || state == "21000" || strings.HasPrefix(state, "22") || strings.HasPrefix(state, "23"):
		return refusal
	}
	return mistake
}

func causeInMariaDB(code string) cause {
	switch number, state, _ := strings.Cut(code, " "); number {
	case "1213":
		return deadlock
	case "1020", "1205", "1412":
		return conflict
	case "1052": // an ambiguous column has the state of a broken constraint
		return mistake
	default:
		return causeOfState(strings.Trim(state, "()"))
	}
}

// causeInSQLite takes an extended code, whose low byte is the primary one.
func causeInSQLite(code string) cause {
	const busy, locked, constraint = 5, 6, 19
	switch number, _ := strconv.Atoi(code); number & 0xFF {
	case busy, locked:
		return conflict
	case constraint:
		return refusal
	}
	return mistake
}

var manners = map[string]manner{
	"mariadb": {
		syntax: syntax{backslashes: true, hashes: true}, cause: causeInMariaDB, setLevel: "SET SESSION TRANSACTION ISOLATION LEVEL ",
		levelVariable: "transaction_isolation", level: isolation.Level.String,
		accepts: func(verifier []byte, password string) bool {
			return bytes.Equal(verifier, mariadb.Dialect{}.Verifier(password))
		},
		failure: func(err error, r *sqlerr.Report) *Failure {
			if errors.Is(err, sqlerr.SessionKilled) {
				return ConnectionLost()
			}
			return &Failure{fmt.Sprintf("%d (%s)", r.Code, r.State), r.Message}
		},
		text: func(v value.Value, t value.Type, _ *dialect.Settings) string {
			if t.Kind.IsInteger() && t.Name != value.NameBit { // the stock driver reads it as a number
				return v.String()
			} else if v.Kind() != value.KindFloat {
				return t.Shown(v).String()
			}
			f, _ := strconv.ParseFloat(t.Shown(v).String(), 64)
			return strconv.FormatFloat(f, 'g', -1, 64)
		},
	},
	"sqlite": {
		several: true, parameters: true, syntax: syntax{brackets: true}, cause: causeInSQLite,
		failure: func(_ error, r *sqlerr.Report) *Failure { return &Failure{strconv.Itoa(r.Code), r.Message} },
		text: func(v value.Value, _ value.Type, _ *dialect.Settings) string {
			if v.Kind() == value.KindFloat {
				return strconv.FormatFloat(v.Float(), 'g', -1, 64)
			}
			return v.String()
		},
	},
	"postgres": {
		syntax: syntax{dollars: true}, cause: causeOfState, setLevel: "SET SESSION CHARACTERISTICS AS TRANSACTION ISOLATION LEVEL ",
		several: true, accepts: scram.Accepts, levelVariable: "default_transaction_isolation",
		level:   func(l isolation.Level) string { return strings.ToLower(l.SQL()) },
		failure: func(_ error, r *sqlerr.Report) *Failure { return &Failure{r.State, r.Message} },
		text: func(v value.Value, t value.Type, s *dialect.Settings) string {
			return string(datum.AppendText(nil, v, t, s.Statement.Zone))
		},
	},
}
