package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/cockroachdb/pebble/v2/vfs"
)

type label struct {
	Format int    `json:"format"`
	Engine string `json:"engine"`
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
	got, err := readLabel(files, dir)
	if err == nil && got.Engine != want.Engine {
		err = fmt.Errorf("belongs to the %s engine, not %s", got.Engine, want.Engine)
	}
	return true, err
}

func readLabel(files vfs.FS, dir string) (l label, err error) {
	file, err := files.Open(files.PathJoin(dir, labelFile))
	if err != nil {
		return l, err
	}
	switch err := errors.Join(json.NewDecoder(file).Decode(&l), file.Close()); {
	case err != nil:
		return l, fmt.Errorf("%s is damaged: %w", labelFile, err)
	case l.Format < 1 || l.Engine == "":
		return l, fmt.Errorf("%s is damaged: it lacks the format or the engine", labelFile)
	case l.Format != Format:
		return l, fmt.Errorf("has format %d, and this Isola reads format %d", l.Format, Format)
	}
	return l, nil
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

// ReadEngine returns the name of a data directory's engine.
func ReadEngine(files vfs.FS, dir string) (string, error) {
	l, err := readLabel(files, dir)
	if err != nil {
		return "", fmt.Errorf("data directory %s: %w", dir, err)
	}
	return l.Engine, nil
}
