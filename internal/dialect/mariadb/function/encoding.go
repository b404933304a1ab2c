package function

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"hash"
	"hash/crc32"
	"math"
	"math/bits"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

var encodingFunctions = map[string]builtin{
	"length": {1, 1, byteLength}, "octet_length": {1, 1, byteLength}, "lengthb": {1, 1, byteLength},
	"bit_length": {1, 1, onBytes(value.TypeInt, func(s string) value.Value { return value.Int(8 * int64(len(s))) })},
	"ascii":      {1, 1, onBytes(value.TypeInt, func(s string) value.Value { return value.Int(int64((s + "\x00")[0])) })},

	"hex": {1, 1, toHex},
	"unhex": {1, 1, onBytes(bytesType, func(s string) value.Value {
		return decodedOrNull(hex.DecodeString(strings.Repeat("0", len(s)%2) + s))
	})},
	"to_base64": {1, 1, expanding("to_base64", func(s string) string {
		const lineLength = 76
		var lines []string
		for line := range slices.Chunk(base64.StdEncoding.AppendEncode(nil, []byte(s)), lineLength) {
			lines = append(lines, string(line))
		}
		return strings.Join(lines, "\n")
	})},
	"from_base64": {1, 1, onBytes(bytesType, func(s string) value.Value {
		return decodedOrNull(base64.StdEncoding.DecodeString(strings.Join(strings.Fields(s), "")))
	})},

	"md5": {1, 1, digest(md5.New)}, "sha1": {1, 1, digest(sha1.New)}, "sha": {1, 1, digest(sha1.New)},
	"sha2": {2, 2, onStrings("si", &Text, func(c stringCall) (value.Value, error) {
		if start, ok := sha2Hashes[c.int(1)]; ok {
			return hashed(start, encoded(c.text(0), c.Collation)), nil
		}
		return value.Null, nil
	})},
	"crc32": {1, 1, onBytes(value.TypeUint, func(s string) value.Value { return value.Uint(uint64(crc32.ChecksumIEEE([]byte(s)))) })},

	"conv": {3, 3, convertBase},
	"bin":  {1, 1, inBase(2)},
	"oct":  {1, 1, inBase(8)},
	"bit_count": {1, 1, func(l *Library, args []expr.Expr) expr.Expr {
		return expr.Map(l.Convert(args[0], value.TypeUint), value.TypeInt, exact(func(v value.Value) value.Value { return value.Int(int64(bits.OnesCount64(v.Uint()))) }))
	}},

	"inet_aton": {1, 1, onBytes(value.TypeUint, addressNumber)},
	"inet_ntoa": {1, 1, func(l *Library, args []expr.Expr) expr.Expr {
		return expr.Map(l.Convert(args[0], value.TypeUint), Text, exact(func(v value.Value) value.Value {
			if n := v.Uint(); n <= math.MaxUint32 {
				return value.String(netip.AddrFrom4([4]byte{byte(n >> 24), byte(n >> 16), byte(n >> 8), byte(n)}).String())
			}
			return value.Null
		}))
	}},
	"inet6_aton": {1, 1, onBytes(bytesType, func(s string) value.Value {
		if a := address(s); a.IsValid() {
			return value.String(string(a.AsSlice()))
		}
		return value.Null
	})},
	"inet6_ntoa": {1, 1, onBytes(Text, func(s string) value.Value {
		if a, ok := netip.AddrFromSlice([]byte(s)); ok {
			return value.String(a.String())
		}
		return value.Null
	})},
	"is_ipv4": {1, 1, isAddress(netip.Addr.Is4)},
	"is_ipv6": {1, 1, isAddress(netip.Addr.Is6)},
}

var (
	byteLength = onBytes(value.TypeInt, func(s string) value.Value { return value.Int(int64(len(s))) })
	sha2Hashes = map[int]func() hash.Hash{0: sha256.New, 224: sha256.New224, 256: sha256.New, 384: sha512.New384, 512: sha512.New}
)

// onBytes builds a function of the bytes that a value has in its character set.
func onBytes(t value.Type, f func(string) value.Value) func(*Library, []expr.Expr) expr.Expr {
	return onStrings("s", &t, func(c stringCall) (value.Value, error) { return f(encoded(c.text(0), c.Collation)), nil })
}

// expanding builds an encoding that takes at most two characters for each byte.
func expanding(name string, encode func(string) string) func(*Library, []expr.Expr) expr.Expr {
	return func(l *Library, args []expr.Expr) expr.Expr {
		return expr.Map(l.Convert(args[0], bytesType), Text, func(v value.Value) (value.Value, error) {
			text := encode(v.Str())
			return l.bounded(name, len(text), func() string { return text })
		})
	}
}

func decodedOrNull(b []byte, err error) value.Value {
	if err != nil {
		return value.Null
	}
	return value.String(string(b))
}

func hashed(start func() hash.Hash, s string) value.Value {
	h := start()
	h.Write([]byte(s))
	return value.String(hex.EncodeToString(h.Sum(nil)))
}

func digest(start func() hash.Hash) func(*Library, []expr.Expr) expr.Expr {
	return onBytes(Text, func(s string) value.Value { return hashed(start, s) })
}

func toHex(l *Library, args []expr.Expr) expr.Expr {
	if args[0].Type.Kind.IsNumber() {
		return expr.Map(l.Convert(args[0], value.TypeUint), Text, exact(func(v value.Value) value.Value {
			return value.String(strings.ToUpper(strconv.FormatUint(v.Uint(), 16)))
		}))
	}
	e := expanding("hex", func(s string) string { return strings.ToUpper(hexOf(s)) })(l, args)
	e.Rank = expr.RankLiteral
	return e
}

func inBase(base int64) func(*Library, []expr.Expr) expr.Expr {
	return func(l *Library, args []expr.Expr) expr.Expr {
		return convertBase(l, []expr.Expr{args[0], integer(10), integer(base)})
	}
}

// convertBase is CONV. A negative base means a signed number.
func convertBase(l *Library, args []expr.Expr) expr.Expr {
	if args[0].Bits || args[0].Type.Name == value.NameBit {
		args = []expr.Expr{l.numeric(args[0]), integer(10), args[2]}
	}
	return onStrings("si", &Text, func(c stringCall) (value.Value, error) {
		from, to := max(c.int(1), -c.int(1)), max(c.int(2), -c.int(2))
		if min(from, to) < 2 || max(from, to) > 36 || c.text(0) == "" {
			return value.Null, nil
		}
		text, negative := strings.CutPrefix(strings.TrimLeft(c.text(0), blanks+"+"), "-")
		rest := strings.TrimLeft(strings.ToLower(text), "0123456789abcdefghijklmnopqrstuvwxyz"[:from])
		n, _ := strconv.ParseUint(strings.TrimSuffix(strings.ToLower(text), rest), from, 64)
		if c.int(1) < 0 && negative {
			n = min(n, 1<<63)
		} else if c.int(1) < 0 {
			n = min(n, math.MaxInt64)
		}
		if negative {
			n = -n
		}
		if c.int(2) < 0 {
			return value.String(strings.ToUpper(strconv.FormatInt(int64(n), to))), nil
		}
		return value.String(strings.ToUpper(strconv.FormatUint(n, to))), nil
	})(l, args)
}

// addressNumber reads a dotted address, in whose short forms the last number is the last byte.
func addressNumber(s string) value.Value {
	var n uint64
	parts := strings.SplitN(s, ".", 4)
	for i, part := range parts {
		b, err := strconv.ParseUint(part, 10, 8)
		if err != nil {
			return value.Null
		} else if i < len(parts)-1 {
			b <<= 24 - 8*i
		}
		n |= b
	}
	return value.Uint(n)
}

func address(s string) netip.Addr {
	if a, err := netip.ParseAddr(s); err == nil && a.Zone() == "" {
		return a
	}
	return netip.Addr{}
}

func isAddress(test func(netip.Addr) bool) func(*Library, []expr.Expr) expr.Expr {
	return func(l *Library, args []expr.Expr) expr.Expr {
		is := onBytes(value.TypeBool, func(s string) value.Value { return value.Bool(test(address(s))) })(l, args)
		return expr.Coalesce([]expr.Expr{is, integer(0)}, value.TypeBool)
	}
}
