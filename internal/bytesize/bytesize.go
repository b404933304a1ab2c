// Package bytesize reads and writes amounts of memory as database servers do: 512M is 512 MiB.
package bytesize

import (
	"errors"
	"strconv"
	"strings"
)

// A Size is a number of bytes. A pointer to one can be a command's flag.
type Size int64

// The units.
const (
	K Size = 1 << (10 * (iota + 1))
	M
	G
	T
)

const letters = "KMGT"

// Set reads a size of at least 1M, such as 512M, 512MB, 512 MiB or 1.5g. A smaller one most likely lacks its unit.
func (s *Size) Set(text string) error {
	text = strings.ToUpper(strings.TrimSpace(text))
	number, unit := strings.TrimSuffix(text, "B"), Size(1)
	for i, letter := range letters {
		for _, suffix := range []string{"", "B", "IB"} {
			if rest, found := strings.CutSuffix(text, string(letter)+suffix); found {
				number, unit = rest, K<<(10*i)
			}
		}
	}
	n, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if n *= float64(unit); err == nil && n >= float64(M) && n <= float64(1024*T) {
		*s = Size(n)
		return nil
	}
	return errors.New("use a size from 1M to 1024T, such as 512M or 2G")
}

// String uses the largest unit that is exact.
func (s Size) String() string {
	unit := ""
	for i := 0; i < len(letters) && s != 0 && s%K == 0; i++ {
		s, unit = s/K, letters[i:i+1]
	}
	return strconv.FormatInt(int64(s), 10) + unit
}

// Type names the flag's value in a command's help.
func (Size) Type() string { return "size" }
