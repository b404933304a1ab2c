package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/cockroachdb/pebble/v2/objstorage/objstorageprovider"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// firstLoadNumber is far beyond the numbers of Pebble's own temporary files.
const firstLoadNumber = 1 << 60

// Load writes a table file and has Pebble adopt it, which spares the log, the memtable and a flush.
func (s *pebbleStore) Load(pairs iter.Seq2[[]byte, []byte]) error {
	return s.guard(func() error {
		// Pebble removes a file of such a name when it opens, should a crash leave one.
		path := s.options.FS.PathJoin(s.dir, fmt.Sprintf("temporary.%d.dbtmp", firstLoadNumber+s.loads.Add(1)))
		file, err := s.options.FS.Create(path, vfs.WriteCategoryUnspecified)
		if err != nil {
			return err
		}
		w := sstable.NewWriter(objstorageprovider.NewFileWritable(file), s.options.MakeWriterOptions(0, s.db.TableFormat()))
		for key, value := range pairs {
			if err = w.Set(key, value); err != nil {
				break
			}
		}
		if err := cmp.Or(err, w.Close(), s.Failure()); err != nil {
			return errors.Join(err, s.options.FS.Remove(path))
		}
		return cmp.Or(s.db.Ingest(context.Background(), []string{path}), s.Failure())
	})
}
