package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"slices"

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

type label struct {
	Format int    `json:"format"`
	Engine string `json:"engine"`
}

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
	data := files.PathJoin(dir, storeDir)
	if err := makeDir(files, data); err != nil {
		return nil, err
	}
	lock, err := pebble.LockDirectory(data, files)
	if errors.Is(err, fs.ErrPermission) {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("in use by another Isola (%w)", err)
	}
	s, err := openPebble(files, data, lock, labelled, memory, log)
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	// The label comes last, so that a labelled directory without a store is known to be damaged.
	if !labelled {
		if err := writeLabel(files, dir, want); err != nil {
			return nil, errors.Join(err, s.Close())
		}
	}
	return s, nil
}

func checkLabel(files vfs.FS, dir string, want label) (found bool, err error) {
	names, err := files.List(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	if !slices.Contains(names, labelFile) {
		slices.Sort(names)
		for _, name := range names {
			if name != storeDir && name != draftFile && name != "lost+found" && name[0] != '.' {
				return false, fmt.Errorf("holds %s and no %s, so it is not Isola's; name an empty directory", name, labelFile)
			}
		}
		return false, nil
	}
	file, err := files.Open(files.PathJoin(dir, labelFile))
	if err != nil {
		return true, err
	}
	var got label
	switch err := errors.Join(json.NewDecoder(file).Decode(&got), file.Close()); {
	case err != nil:
		return true, fmt.Errorf("%s is damaged: %w", labelFile, err)
	case got.Format != want.Format:
		return true, fmt.Errorf("has format %d, and this Isola reads format %d", got.Format, want.Format)
	case got.Engine != want.Engine:
		return true, fmt.Errorf("belongs to the %s engine, not %s", got.Engine, want.Engine)
	}
	return true, nil
}

func writeLabel(files vfs.FS, dir string, l label) error {
	draft := files.PathJoin(dir, draftFile)
	file, err := files.Create(draft, vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	if err := errors.Join(json.NewEncoder(file).Encode(l), syncAndClose(file)); err != nil {
		return err
	}
	if err := files.Rename(draft, files.PathJoin(dir, labelFile)); err != nil {
		return err
	}
	return syncDir(files, dir)
}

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
