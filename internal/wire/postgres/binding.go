package postgres

import (
	"crypto"
	"crypto/x509"
)

// bindingHashes gives the hash that RFC 5929 takes of a certificate, by how that is signed.
var bindingHashes = map[x509.SignatureAlgorithm]crypto.Hash{
	x509.SHA1WithRSA: crypto.SHA256, x509.ECDSAWithSHA1: crypto.SHA256,
	x509.SHA256WithRSA: crypto.SHA256, x509.SHA256WithRSAPSS: crypto.SHA256, x509.ECDSAWithSHA256: crypto.SHA256,
	x509.SHA384WithRSA: crypto.SHA384, x509.SHA384WithRSAPSS: crypto.SHA384, x509.ECDSAWithSHA384: crypto.SHA384,
	x509.SHA512WithRSA: crypto.SHA512, x509.SHA512WithRSAPSS: crypto.SHA512, x509.ECDSAWithSHA512: crypto.SHA512,
}

// channelBinding returns the connection's tls-server-end-point, or nil if it has none.
func (c *connection) channelBinding() []byte {
	if !c.socket.Encrypted() {
		return nil
	}
	leaf, err := x509.ParseCertificate(c.socket.Guard.Certificate.Certificate[0])
	if err != nil || bindingHashes[leaf.SignatureAlgorithm] == 0 {
		return nil
	}
	hash := bindingHashes[leaf.SignatureAlgorithm].New()
	hash.Write(leaf.Raw)
	return hash.Sum(nil)
}
