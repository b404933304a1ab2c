package termtable

import (
	"io"
	"os"

	"golang.org/x/term"
)

// A Terminal is what an output can show. The zero value suits a file or a pipe.
type Terminal struct {
	Color bool
	Width int // in columns; 0 if there is no limit
}

// Detect describes w. NO_COLOR and TERM=dumb turn colour off.
func Detect(w io.Writer) Terminal {
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		return Terminal{}
	}
	width, _, _ := term.GetSize(int(file.Fd())) // 0 if unknown
	return Terminal{Color: os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb", Width: width}
}

// A Color is the parameter of an ANSI graphic rendition. The zero value leaves text as it is.
type Color string

// The colours that read well on both light and dark backgrounds.
const (
	Bold   Color = "1"
	Dim    Color = "2"
	Red    Color = "31"
	Green  Color = "32"
	Yellow Color = "33"
	Cyan   Color = "36"
)

// Paint colours text, if the terminal shows colour.
func (t Terminal) Paint(c Color, text string) string {
	if !t.Color || c == "" || text == "" {
		return text
	}
	return "\x1b[" + string(c) + "m" + text + "\x1b[0m"
}
