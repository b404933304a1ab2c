package mvcc

import (
	"maps"
	"slices"
	"strings"
)

// An Image is the committed content of a database at one moment. It never changes, so any number
// of databases can start from it. Each copies a segment at first touch, as it would from a store.
type Image struct {
	lastID  ID
	indexes map[ID]indexImage
}

type indexImage struct {
	entries                []Entry
	counter, lastRowNumber uint64
}

// Image returns what is committed now.
func (db *DB) Image() (*Image, error) {
	snapshot := db.Begin(nil).Snapshot()
	defer snapshot.Release()
	db.mu.Lock()
	image, indexes := &Image{db.lastID, map[ID]indexImage{}}, maps.Clone(db.indexes)
	db.mu.Unlock()
	for id, ix := range indexes {
		counter, err := ix.Counter()
		if err != nil {
			return nil, err
		}
		ix.Latch()
		copied := indexImage{lastRowNumber: ix.lastRowNumber}
		ix.Unlatch()
		err = ix.Each(Everything, snapshot.View, func(e Entry) error {
			copied.entries = append(copied.entries, e)
			return nil
		})
		if err != nil {
			return nil, err
		}
		copied.counter = counter.Last()
		image.indexes[id] = copied
	}
	return image, nil
}

// restore fills an empty database that has no store.
func (db *DB) restore(image *Image) {
	db.lastID = image.lastID
	for id, from := range image.indexes {
		ix := newIndex(db, id, false, len(from.entries) == 0)
		ix.image, ix.lastRowNumber, db.indexes[id] = from.entries, from.lastRowNumber, ix
		if from.counter != 0 {
			db.counters[id] = &Counter{index: ix, last: from.counter}
		}
	}
}

// fetchImage is fetch for an index that started from an image.
func (ix *Index) fetchImage(r Range, reverse bool) (entries []Entry, stop string) {
	position := func(key string) int {
		i, _ := slices.BinarySearchFunc(ix.image, key, func(e Entry, key string) int { return strings.Compare(e.Key, key) })
		return i
	}
	within := ix.image[position(r.Low):position(r.High)]
	if n := min(len(within), fetchEntries+1); reverse {
		entries = slices.Clone(within[len(within)-n:])
		slices.Reverse(entries)
	} else {
		entries = slices.Clone(within[:n])
	}
	if n := countFitting(entries, fetchEntries, fetchBytes); n < len(entries) {
		return entries[:n], entries[n].Key
	}
	return entries, ""
}
