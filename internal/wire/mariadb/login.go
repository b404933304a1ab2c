package mariadb

import (
	"bytes"
	"crypto/rand"
	"crypto/sha1"
	"encoding/binary"

	"github.com/go-mysql-org/go-mysql/mysql"

	"github.com/isola/isola/internal/dialect/mariadb"
	"github.com/isola/isola/internal/dialect/mariadb/failure"
	"github.com/isola/isola/internal/session"
	"github.com/isola/isola/internal/wire"
)

const (
	saltSize = 20

	// Leaving out CLIENT_LONG_PASSWORD is how a server says that it is MariaDB and not MySQL.
	capabilities = mysql.CLIENT_FOUND_ROWS | mysql.CLIENT_LONG_FLAG | mysql.CLIENT_CONNECT_WITH_DB | mysql.CLIENT_PROTOCOL_41 |
		mysql.CLIENT_TRANSACTIONS | mysql.CLIENT_SECURE_CONNECTION | mysql.CLIENT_MULTI_STATEMENTS | mysql.CLIENT_MULTI_RESULTS |
		mysql.CLIENT_PS_MULTI_RESULTS | mysql.CLIENT_PLUGIN_AUTH | mysql.CLIENT_PLUGIN_AUTH_LENENC_CLIENT_DATA | mysql.CLIENT_DEPRECATE_EOF |
		mysql.CLIENT_LOCAL_FILES

	// cacheMetadata is one of MariaDB's own capabilities: a prepared statement's columns are sent
	// again only when they have changed.
	cacheMetadata = 1 << 4

	// versionPrefix is what MariaDB puts before its version for clients that read only one digit.
	versionPrefix = "5.5.5-"
)

// credentials are what a client sends to log in or to change its user.
type credentials struct {
	user, database, plugin string
	proof                  []byte
}

func (c *connection) greet() {
	c.salt = []byte(rand.Text()[:saltSize])
	offered := capabilities
	if c.socket.OffersTLS() {
		offered |= mysql.CLIENT_SSL
	}
	c.begin()
	b := append(append(c.out, mysql.ClassicProtocolVersion), versionPrefix+mariadb.Version+"\x00"...)
	b = binary.LittleEndian.AppendUint32(b, uint32(c.id))
	b = append(append(b, c.salt[:8]...), 0)
	b = binary.LittleEndian.AppendUint16(b, uint16(offered))
	b = binary.LittleEndian.AppendUint16(append(b, utf8mb4Collation), autocommitFlag(c.instance.Globals().Autocommit))
	b = binary.LittleEndian.AppendUint16(b, uint16(offered>>16))
	b = append(append(b, saltSize+1), make([]byte, 6)...)
	b = binary.LittleEndian.AppendUint32(b, cacheMetadata)
	c.out = append(append(b, c.salt[8:]...), "\x00"+mysql.AUTH_NATIVE_PASSWORD+"\x00"...)
	c.end()
}

// exchange sends what has been written and reads the client's answer, during a login.
func (c *connection) exchange() ([]byte, error) {
	if err := c.flush(); err != nil {
		return nil, err
	}
	message, err := c.read(wire.MaxLoginSize)
	return bytes.Clone(message), err
}

// asksForTLS knows the request by its being a login that stops short of the user's name.
func asksForTLS(message []byte) bool {
	return len(message) == 32 && binary.LittleEndian.Uint32(message)&mysql.CLIENT_SSL != 0
}

func (c *connection) handshake() error {
	if err := c.socket.BeginLogin(); err != nil {
		return err
	}
	c.greet()
	message, err := c.exchange()
	if err == nil && asksForTLS(message) {
		if !c.socket.OffersTLS() {
			return failure.BadHandshake.New()
		}
		if err = c.socket.StartTLS(); err == nil {
			message, err = c.exchange()
		}
	}
	if err != nil {
		return err
	}
	if c.socket.LacksTLS() {
		return failure.InsecureTransport.New()
	}
	d := decoder{rest: message}
	asked := uint32(d.uint(4))
	c.flags = asked & capabilities
	d.bytes(4 + 1 + 19) // packet limit, character set, filler
	c.cachesColumns = d.uint(4)&cacheMetadata != 0 && asked&mysql.CLIENT_LONG_PASSWORD == 0
	given := credentials{user: d.terminated()}
	if c.has(mysql.CLIENT_PLUGIN_AUTH_LENENC_CLIENT_DATA) {
		given.proof = d.counted()
	} else {
		given.proof = d.bytes(d.uint(1))
	}
	if c.has(mysql.CLIENT_CONNECT_WITH_DB) {
		given.database = d.terminated()
	}
	if given.plugin = d.terminated(); d.malformed || !c.has(mysql.CLIENT_PROTOCOL_41) || !c.has(mysql.CLIENT_SECURE_CONNECTION) {
		return failure.BadHandshake.New()
	}
	return c.login(given)
}

// changeUser ends the session and logs in anew.
func (c *connection) changeUser(d *decoder) error {
	given := credentials{user: d.terminated(), proof: bytes.Clone(d.bytes(d.uint(1))), database: d.terminated()}
	d.bytes(min(2, uint64(len(d.rest)))) // character set
	if given.plugin = d.terminated(); d.malformed {
		return failure.MalformedPacket.New()
	}
	c.closeSession()
	if err := c.socket.BeginLogin(); err != nil {
		return err
	}
	return c.login(given)
}

func (c *connection) login(given credentials) error {
	if c.has(mysql.CLIENT_PLUGIN_AUTH) && given.plugin != "" && given.plugin != mysql.AUTH_NATIVE_PASSWORD {
		c.begin()
		c.out = append(append(append(c.out, "\xfe"+mysql.AUTH_NATIVE_PASSWORD+"\x00"...), c.salt...), 0)
		c.end()
		var err error
		if given.proof, err = c.exchange(); err != nil {
			return err
		}
	}
	s, err := c.instance.Connect(session.Login{
		ID: c.id, User: given.user, Hosts: c.socket.Hosts(), Database: given.database, GavePassword: len(given.proof) > 0,
		Verify: func(verifier []byte) bool {
			if len(verifier) == 0 {
				return len(given.proof) == 0 && !c.socket.Guard.NeedsPassword
			}
			return len(given.proof) == sha1.Size && mysql.CompareNativePassword(given.proof, verifier, c.salt)
		},
		Wait: c.socket.Wait, Killed: c.socket.Close,
	})
	if err != nil {
		return err
	}
	c.session, c.statements, c.longSize = s, map[uint32]*statement{}, 0
	c.socket.Attach(s)
	c.writeOK(session.Result{}, false)
	return nil
}
