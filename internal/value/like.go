package value

import "strings"

// Like reports whether s matches a LIKE pattern. Characters compare by their weight, and trailing
// spaces count. It takes time proportional to len(s) * len(pattern) at worst.
func Like(s, pattern string, escape byte, c Collation) bool {
	var retryText, retryPattern string // where the last % can take one more character
	canRetry := false
	for s != "" {
		if pattern != "" && pattern[0] == '%' && escape != '%' {
			pattern = pattern[1:]
			retryText, retryPattern, canRetry = s, pattern, true
			continue
		}
		got, size := c.Next(s)
		if pattern != "" {
			literal := pattern[0] == escape && len(pattern) > 1
			if literal {
				pattern = pattern[1:]
			}
			if want, wantSize := c.Next(pattern); want == got || pattern[0] == '_' && !literal {
				s, pattern = s[size:], pattern[wantSize:]
				continue
			}
		}
		if !canRetry {
			return false
		}
		_, size = c.Next(retryText)
		retryText = retryText[size:]
		s, pattern = retryText, retryPattern
	}
	return pattern == "" || escape != '%' && strings.Trim(pattern, "%") == ""
}

// LikePrefix returns the text with which every match of a pattern starts.
func LikePrefix(pattern string, escape byte) string {
	var prefix []byte
	for i := 0; i < len(pattern); i++ {
		if pattern[i] == escape && i+1 < len(pattern) {
			i++
		} else if pattern[i] == '%' || pattern[i] == '_' {
			break
		}
		prefix = append(prefix, pattern[i])
	}
	return string(prefix)
}
