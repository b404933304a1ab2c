//go:build !linux

package store

import "github.com/cockroachdb/pebble/v2/vfs"

// ServerFiles is the real file system for a process that is only a database.
func ServerFiles() vfs.FS { return vfs.Default }
