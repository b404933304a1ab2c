// Package textfile reads text as editors save it: UTF-8, or whatever a byte-order mark says.
package textfile

import (
	"bufio"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Lines returns a reader of the text in r.
func Lines(r io.Reader) *bufio.Reader {
	return bufio.NewReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
}

// Decode reads all of r.
func Decode(r io.Reader) (string, error) {
	text, err := io.ReadAll(Lines(r))
	return string(text), err
}

// WithLineFeeds returns a text with each line end of Windows or of old Macs as a line feed.
func WithLineFeeds(text string) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
}

// Read reads a file.
func Read(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	return Decode(file)
}
