package datum

import (
	"regexp"
	"strings"
)

var namePart = regexp.MustCompile(`"(?:[^"]|"")*"|[^\s.,"]+`)

// SplitNames reads the names in a dotted name or a list, as a setting or a string has them.
func SplitNames(s string) []string {
	names := append([]string{}, namePart.FindAllString(s, -1)...)
	for i, name := range names {
		if names[i] = strings.ToLower(name); name[0] == '"' {
			names[i] = strings.ReplaceAll(name[1:len(name)-1], `""`, `"`)
		}
	}
	return names
}
