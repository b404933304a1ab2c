package dialect

import (
	"slices"
	"strconv"
	"strings"

	"github.com/isola/isola/internal/value"
)

// MatchChoice finds a name in any case, with hyphens, underscores or spaces, or returns -1.
func MatchChoice(choices []string, text string) int {
	spelled := strings.NewReplacer("_", "-", " ", "-").Replace
	return slices.IndexFunc(choices, func(choice string) bool { return strings.EqualFold(spelled(choice), spelled(text)) })
}

// FromText reads a value as options and connection strings spell it: more freely than SET does, and with sizes such as 16M.
func (variable *Variable) FromText(text string) value.Value {
	if i := MatchChoice(variable.Choices, text); i >= 0 {
		return value.String(variable.Choices[i])
	}
	if on, err := strconv.ParseBool(strings.ToLower(text)); err == nil && variable.Switch {
		return value.Bool(on)
	}
	if variable.Choices == nil && !variable.Default.Kind().IsNumber() {
		return value.String(text)
	}
	digits, shift := strings.ToUpper(text), 0
	for i, suffix := range []string{"K", "M", "G"} {
		if bare, found := strings.CutSuffix(digits, suffix); found {
			digits, shift = bare, 10*(i+1)
		}
	}
	if n, err := strconv.ParseUint(digits, 10, 63-shift); err == nil {
		return value.Int(int64(n << shift))
	}
	if d, ok := value.ParseDecimal(text); ok {
		return d
	}
	return value.String(text)
}
