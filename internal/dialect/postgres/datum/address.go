package datum

import (
	"net/netip"
	"strconv"
	"strings"

	"github.com/isola/isola/internal/dialect/postgres/failure"
	"github.com/isola/isola/internal/value"
)

// Address returns an inet or a cidr, which is held with the length of its prefix.
func Address(p netip.Prefix) value.Value { return value.String(p.String()) }

// Prefix is the inverse of Address.
func Prefix(v value.Value) netip.Prefix {
	p, _ := netip.ParsePrefix(v.Str()) // Address wrote it
	return p
}

// Host returns an address, with the length of its prefix unless it is alone or that is all of it.
func Host(v value.Value, alone bool) string {
	if p := Prefix(v); alone || p.IsSingleIP() {
		return p.Addr().String()
	}
	return v.Str()
}

func parseAddress(s string, t value.Type) (value.Value, error) {
	host, bits, masked := strings.Cut(s, "/")
	if dots := strings.Count(host, "."); strings.Contains(host, ":") && !masked {
		bits = "128"
	} else if !strings.Contains(host, ":") && dots <= 3 {
		if masked || t == Cidr {
			host += strings.Repeat(".0", 3-dots)
		}
		if !masked {
			bits = strconv.Itoa(8 * (dots + 1))
		}
	}
	p, err := netip.ParsePrefix(host + "/" + bits)
	if err != nil {
		return value.Null, malformed(s, t)
	} else if t == Cidr && p != p.Masked() {
		report := failure.New("22P02", `invalid cidr value: "%s"`, s)
		report.Detail = "Value has bits set to right of mask."
		return value.Null, report
	}
	return Address(p), nil
}
