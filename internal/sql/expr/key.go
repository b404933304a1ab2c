package expr

import (
	"strings"

	"github.com/isola/isola/internal/value"
)

// A Key is an error's argument that names some columns and their values, for the dialect to word.
type Key struct {
	Names  []string
	values []value.Value
	types  []value.Type
}

// Add gives the next column its value.
func (k *Key) Add(v value.Value, t value.Type) {
	k.values, k.types = append(k.values, v.Clone()), append(k.types, t)
}

// Format returns "(a, b)=(1, 2)".
func (k *Key) Format(show func(value.Value, value.Type) string) string {
	texts := make([]string, len(k.values))
	for i, v := range k.values {
		texts[i] = show(v, k.types[i])
	}
	return "(" + strings.Join(k.Names, ", ") + ")=(" + strings.Join(texts, ", ") + ")"
}

func (k *Key) String() string {
	return k.Format(func(v value.Value, _ value.Type) string { return v.String() })
}
