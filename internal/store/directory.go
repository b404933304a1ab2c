package store

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// Format is the version of everything a data directory holds: keys, rows and the catalog.
const Format = 1

// A data directory holds a label, which can be read without touching the data, and Pebble's files.
const (
	labelFile = "isola.json"
	draftFile = labelFile + ".new"
	storeDir  = "store"
)

// ErrInUse is the error for a directory that is open.
var ErrInUse = errors.New("in use by another Isola")

// Open opens the data directory of an engine, creating it if it is missing or empty. It refuses,
// untouched, a directory that is in use, has another engine or a newer format, or is not Isola's.
// Its buffers take about the given bytes of memory.
func Open(files vfs.FS, dir, engine string, memory int64, log *slog.Logger) (Store, error) {
	s, err := open(files, dir, label{Format, engine}, memory, log)
	if err != nil {
		return nil, fmt.Errorf("data directory %s: %w", dir, err)
	}
	return s, nil
}

func open(files vfs.FS, dir string, want label, memory int64, log *slog.Logger) (Store, error) {
	labelled, err := checkLabel(files, dir, want)
	if err != nil {
		return nil, err
	}
	if _, err := files.Stat(files.PathJoin(dir, storeDir)); err != nil && (labelled || isUntouched(files)) {
		return nil, fmt.Errorf("its %s does not exist or cannot be read: %w", storeDir, err)
	}
	s, err := openLocked(files, dir, labelled, memory, log)
	if err != nil {
		return nil, err
	}
	// The label comes after the store and before any data, so one without the other is damage.
	if s.engine = want.Engine; !labelled {
		if err := s.label(files, dir, want); err != nil {
			return nil, errors.Join(err, s.Close())
		}
	}
	return s, nil
}

func openLocked(files vfs.FS, dir string, mustExist bool, memory int64, log *slog.Logger) (*pebbleStore, error) {
	data := files.PathJoin(dir, storeDir)
	if err := makeDir(files, data); err != nil {
		return nil, err
	}
	lock, err := pebble.LockDirectory(data, files)
	if _, opening := errors.AsType[*fs.PathError](err); opening {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("%w (%w)", ErrInUse, err)
	}
	var s *pebbleStore
	if err = errors.Join(makePrivate(files, dir), makePrivate(files, data)); err == nil {
		s, err = openPebble(files, data, lock, mustExist, memory, log)
	}
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return s, nil
}

func (s *pebbleStore) label(files vfs.FS, dir string, l label) error {
	empty := true
	if err := s.Scan(nil, nil, false, func(_, _ []byte) bool { empty = false; return false }); err != nil {
		return err
	}
	if !empty || isUntouched(files) {
		return fmt.Errorf("has lost its %s", labelFile)
	}
	return writeLabel(files, dir, l)
}

// Untouched returns files on which Open creates and changes nothing. The store recovers in memory,
// and its writes end with it.
func Untouched(files vfs.FS) vfs.FS { return untouchedFS{files} }

type untouchedFS struct{ vfs.FS }

func touchable(files vfs.FS) vfs.FS {
	if u, is := files.(untouchedFS); is {
		return u.FS
	}
	return files
}

func isUntouched(files vfs.FS) bool {
	_, is := files.(untouchedFS)
	return is
}

// PrivatePath returns a place in a data directory that only its owner can reach.
func PrivatePath(dir, name string) string { return filepath.Join(dir, storeDir, name) }

// makeDir creates a private directory and any missing parents, so that they outlast a power cut.
func makeDir(files vfs.FS, dir string) error {
	parent := files.PathDir(dir)
	if _, err := files.Stat(dir); !errors.Is(err, fs.ErrNotExist) || parent == dir {
		return err
	}
	if err := makeDir(files, parent); err != nil {
		return err
	}
	if err := files.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return syncDir(files, parent)
}

// makePrivate closes a directory on the real disk to others, unless it is another user's.
func makePrivate(files vfs.FS, dir string) error {
	if isUntouched(files) || vfs.Root(files) != vfs.Default {
		return nil
	}
	if err := os.Chmod(dir, 0o700); !errors.Is(err, fs.ErrPermission) {
		return err
	}
	return nil
}

func syncDir(files vfs.FS, dir string) error {
	folder, err := files.OpenDir(dir)
	if err != nil {
		return err
	}
	return syncAndClose(folder)
}

func syncAndClose(file vfs.File) error {
	return errors.Join(file.Sync(), file.Close())
}
