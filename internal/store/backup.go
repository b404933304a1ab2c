package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
)

const (
	// unfinishedFile keeps a backup that was cut short from passing for a new directory.
	unfinishedFile = "unfinished-backup"
	// backupTableSize is how many bytes of keys and values go into each file of a backup.
	backupTableSize = 64 << 20
)

// Backup copies keys, not files. That tests every checksum, shares no block with the original, and
// needs no care for logs that are being written.
func (s *pebbleStore) Backup(ctx context.Context, dir string) error {
	if err := s.backup(ctx, s.disk, dir); err != nil {
		return fmt.Errorf("backup to %s: %w", dir, err)
	}
	return nil
}

func (s *pebbleStore) backup(ctx context.Context, files vfs.FS, dir string) error {
	if dir == "" {
		return errors.New("no directory was named")
	}
	if names, err := files.List(dir); len(names) > 0 {
		return errors.New("the directory is not empty")
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := makeDir(files, dir); err != nil {
		return err
	}
	unfinished := files.PathJoin(dir, unfinishedFile)
	marker, err := files.Create(unfinished, vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	if err := errors.Join(marker.Close(), syncDir(files, dir)); err != nil {
		return err
	}
	target, err := openLocked(files, dir, false, 0, s.files.log.With("backup", dir))
	if err != nil {
		return err
	}
	if err := errors.Join(s.copyTo(ctx, target), target.Close()); err != nil {
		return err
	}
	if err := writeLabel(files, dir, label{Format, s.engine}); err != nil {
		return err
	}
	return files.Remove(unfinished)
}

func (s *pebbleStore) copyTo(ctx context.Context, target *pebbleStore) error {
	s.committing.Lock() // so that it sees no batch that has yet to be synced
	it, err := s.newIter(&pebble.IterOptions{})
	s.committing.Unlock()
	if err != nil {
		return err
	}
	for it.First(); it.Valid() && err == nil; {
		err = errors.Join(ctx.Err(), target.Load(func(yield func(key, value []byte) bool) {
			for size := 0; it.Valid() && size < backupTableSize && yield(it.Key(), it.Value()); it.Next() {
				size += len(it.Key()) + len(it.Value())
			}
		}))
	}
	return errors.Join(err, it.Close())
}
