// Package examples holds the commented scenarios, which isola lab offers as presets.
package examples

import "embed"

// Files are the .txn files of this directory.
//
//go:embed *.txn
var Files embed.FS
