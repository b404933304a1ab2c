package postgres

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/base64"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/isola/isola/internal/wire"
)

const mechanism = "SCRAM-SHA-256"

var errMalformedSCRAM = violation("malformed SCRAM message")

// A verifier is what RFC 5802 has a server keep of a password. Without keys it accepts no proof.
type verifier struct {
	iterations, salt     string // as they are sent
	storedKey, serverKey []byte
}

// parseVerifier reads "SCRAM-SHA-256$iterations:salt$stored key:server key".
func parseVerifier(stored []byte) verifier {
	parts := strings.FieldsFunc(string(stored), func(r rune) bool { return r == '$' || r == ':' })
	if len(parts) != 5 || parts[0] != mechanism {
		return decoy(rand.Text(), "")
	}
	storedKey, _ := base64.StdEncoding.DecodeString(parts[3])
	serverKey, _ := base64.StdEncoding.DecodeString(parts[4])
	return verifier{parts[1], parts[2], storedKey, serverKey}
}

// decoy lets a login by an unknown user go on as far as one with a wrong password.
func decoy(seed, user string) verifier {
	return verifier{iterations: "4096", salt: base64.StdEncoding.EncodeToString(sign([]byte(seed), user)[:16])}
}

func sign(key []byte, text string) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(text))
	return mac.Sum(nil)
}

// authenticate reports whether the client proves that it knows the password.
func (c *connection) authenticate(v verifier) bool {
	var initial pgproto3.SASLInitialResponse
	if !c.challenge(&pgproto3.AuthenticationSASL{AuthMechanisms: []string{mechanism}}, &initial) {
		return false
	}
	// Without TLS there is no channel to bind to. The user is the one of the start-up message.
	first := strings.Split(string(initial.Data), ",")
	if initial.AuthMechanism != mechanism || len(first) < 4 || first[0] != "n" && first[0] != "y" || first[1] != "" ||
		!strings.HasPrefix(first[2], "n=") || !strings.HasPrefix(first[3], "r=") {
		c.broken = errMalformedSCRAM
		return false
	}
	nonce := first[3] + rand.Text()
	offer := nonce + ",s=" + v.salt + ",i=" + v.iterations
	var final pgproto3.SASLResponse
	if !c.challenge(&pgproto3.AuthenticationSASLContinue{Data: []byte(offer)}, &final) {
		return false
	}
	echo, encoded, _ := strings.Cut(string(final.Data), ",p=")
	proof, err := base64.StdEncoding.DecodeString(encoded)
	expected := "c=" + base64.StdEncoding.EncodeToString([]byte(first[0]+",,")) + "," + nonce + ","
	if err != nil || len(proof) != sha256.Size || !strings.HasPrefix(echo+",", expected) {
		c.broken = errMalformedSCRAM
		return false
	}
	transcript := strings.Join(first[2:], ",") + "," + offer + "," + echo
	subtle.XORBytes(proof, proof, sign(v.storedKey, transcript))
	if hashed := sha256.Sum256(proof); !hmac.Equal(hashed[:], v.storedKey) {
		return false
	}
	c.write(&pgproto3.AuthenticationSASLFinal{Data: base64.StdEncoding.AppendEncode([]byte("v="), sign(v.serverKey, transcript))})
	return true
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
