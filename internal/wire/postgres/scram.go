package postgres

import (
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/isola/isola/internal/dialect/postgres/scram"
	"github.com/isola/isola/internal/wire"
)

const boundMechanism = scram.Mechanism + "-PLUS"

var errMalformedSCRAM = violation("malformed SCRAM message")

// authenticate reports whether the client proves that it knows the password.
func (c *connection) authenticate(keys scram.Keys) bool {
	// The client's first word says whether it binds the proof to the channel. "y" is that it could
	// but saw no offer, so where there was one, someone in between has removed it.
	mechanisms, words := []string{scram.Mechanism}, map[string]string{"n": scram.Mechanism, "y": scram.Mechanism}
	binding := c.channelBinding()
	if binding != nil {
		mechanisms, words = []string{boundMechanism, scram.Mechanism}, map[string]string{"n": scram.Mechanism, "p=tls-server-end-point": boundMechanism}
	}
	var initial pgproto3.SASLInitialResponse
	if !c.challenge(&pgproto3.AuthenticationSASL{AuthMechanisms: mechanisms}, &initial) {
		return false
	}
	// The user is the one of the start-up message.
	first := strings.Split(string(initial.Data), ",")
	if mechanism, ok := words[first[0]]; !ok || initial.AuthMechanism != mechanism || len(first) < 4 || first[1] != "" ||
		!strings.HasPrefix(first[2], "n=") || !strings.HasPrefix(first[3], "r=") {
		c.broken = errMalformedSCRAM
		return false
	}
	header := []byte(first[0] + ",,")
	if initial.AuthMechanism == boundMechanism {
		header = append(header, binding...)
	}
	nonce := first[3] + rand.Text()
	offer := fmt.Sprintf("%s,s=%s,i=%d", nonce, base64.StdEncoding.EncodeToString(keys.Salt), keys.Iterations)
	var final pgproto3.SASLResponse
	if !c.challenge(&pgproto3.AuthenticationSASLContinue{Data: []byte(offer)}, &final) {
		return false
	}
	echo, encoded, _ := strings.Cut(string(final.Data), ",p=")
	proof, err := base64.StdEncoding.DecodeString(encoded)
	expected := "c=" + base64.StdEncoding.EncodeToString(header) + "," + nonce + ","
	if err != nil || !strings.HasPrefix(echo+",", expected) {
		c.broken = errMalformedSCRAM
		return false
	}
	signature, ok := keys.Check(proof, strings.Join(first[2:], ",")+","+offer+","+echo)
	if ok {
		c.write(&pgproto3.AuthenticationSASLFinal{Data: base64.StdEncoding.AppendEncode([]byte("v="), signature)})
	}
	return ok
}

// challenge sends a message and reads the answer, or else marks the connection as broken.
func (c *connection) challenge(question pgproto3.BackendMessage, answer pgproto3.FrontendMessage) bool {
	c.write(question)
	_ = c.flush()
	if kind, body, err := c.read(wire.MaxLoginSize); err == nil && (kind != 'p' || answer.Decode(body) != nil) {
		c.broken = errMalformedSCRAM
	}
	return c.broken == nil
}
