// Package scram keeps and checks passwords for SCRAM-SHA-256 (RFCs 5802 and 7677).
package scram

import (
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"
)

const (
	// Mechanism is the name by which SASL knows it.
	Mechanism = "SCRAM-SHA-256"

	iterations = 4096
	saltSize   = 16
)

// Keys are what a server keeps of a password. Those of a Decoy accept nothing.
type Keys struct {
	Iterations     int
	Salt           []byte
	stored, server []byte
}

func sign(key []byte, text string) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(text))
	return mac.Sum(nil)
}

func derive(password string, salt []byte, iterations int) Keys {
	salted, err := pbkdf2.Key(sha256.New, password, salt, iterations, sha256.Size)
	if err != nil {
		panic(err) // only a bad length is refused
	}
	stored := sha256.Sum256(sign(salted, "Client Key"))
	return Keys{iterations, salt, stored[:], sign(salted, "Server Key")}
}

// Verifier hashes a password, in the notation of RFC 5803. The empty password has none.
func Verifier(password string) []byte {
	if password == "" {
		return nil
	}
	salt := make([]byte, saltSize)
	_, _ = rand.Read(salt) // it never fails
	k, encode := derive(password, salt, iterations), base64.StdEncoding.EncodeToString
	return fmt.Appendf(nil, "%s$%d:%s$%s:%s", Mechanism, iterations, encode(salt), encode(k.stored), encode(k.server))
}

// Parse reads a verifier. One that is malformed accepts nothing.
func Parse(verifier []byte) Keys {
	parts := strings.FieldsFunc(string(verifier), func(r rune) bool { return r == '$' || r == ':' })
	if len(parts) != 5 || parts[0] != Mechanism {
		return Decoy(rand.Text(), "")
	}
	decode := func(text string) []byte {
		b, _ := base64.StdEncoding.DecodeString(text)
		return b
	}
	count, _ := strconv.Atoi(parts[1])
	return Keys{count, decode(parts[2]), decode(parts[3]), decode(parts[4])}
}

// Decoy lets a login by an unknown user go on as far as one with a wrong password.
func Decoy(seed, user string) Keys {
	return Keys{Iterations: iterations, Salt: sign([]byte(seed), user)[:saltSize]}
}

// Accepts reports whether a password is the one that a verifier was made of.
func Accepts(verifier []byte, password string) bool {
	k := Parse(verifier)
	return len(verifier) == 0 || hmac.Equal(derive(password, k.Salt, k.Iterations).stored, k.stored)
}

// Check tests a client's proof for the messages exchanged, and returns the server's own.
func (k Keys) Check(proof []byte, transcript string) (signature []byte, ok bool) {
	clientKey := sign(k.stored, transcript)
	subtle.XORBytes(clientKey, clientKey, proof)
	if hashed := sha256.Sum256(clientKey); len(proof) != sha256.Size || !hmac.Equal(hashed[:], k.stored) {
		return nil, false
	}
	return sign(k.server, transcript), true
}
