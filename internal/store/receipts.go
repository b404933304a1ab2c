package store

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/cockroachdb/pebble/v2/vfs"
)

const (
	receiptsFile  = "receipts"
	receiptsDraft = receiptsFile + ".new"
	// The file is one sector, which a disk writes whole or not at all.
	receiptsSize = 512
	maxReceipts  = 14
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// A receipt says that the start of a file has been synced, and what it held.
type receipt struct {
	name string
	size uint64
	sum  uint32
}

// A receiptFS keeps a receipt for each log and manifest. Pebble takes damage in these for the torn
// end that a crash leaves, and would silently drop every commit after it.
//
// Invariant: whatever version of the receipts reaches the disk is true. A receipt is written after
// the sync that it tells of, so it needs none of its own, and is withdrawn before its file goes.
type receiptFS struct {
	vfs.FS
	dir string

	mu       sync.Mutex
	file     vfs.File
	receipts []receipt // oldest first
	sector   [receiptsSize]byte
}

// openReceipts fails if a file is not as its receipt says.
func openReceipts(files vfs.FS, dir string) (*receiptFS, error) {
	r, path := &receiptFS{FS: files, dir: dir}, files.PathJoin(dir, receiptsFile)
	if err := r.read(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, want := range r.receipts {
		if err := r.verify(want); err != nil {
			return nil, fmt.Errorf("%s is damaged: %w", files.PathJoin(storeDir, want.name), err)
		}
	}
	var err error
	draft := files.PathJoin(dir, receiptsDraft)
	if r.file, err = files.Create(draft, vfs.WriteCategoryUnspecified); err != nil {
		return nil, err
	}
	return r, errors.Join(r.write(), r.file.Sync(), files.Rename(draft, path), syncDir(files, dir))
}

func (r *receiptFS) read(path string) error {
	file, err := r.Open(path)
	if err != nil {
		return err
	}
	sector, err := io.ReadAll(file)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	if len(sector) != receiptsSize || binary.LittleEndian.Uint32(sector) != crc32.Checksum(sector[4:], castagnoli) {
		return fmt.Errorf("%s is damaged", r.PathJoin(storeDir, receiptsFile))
	}
	for rest := sector[4:]; rest[0] != 0; {
		name, numbers := rest[1:1+rest[0]], rest[1+rest[0]:]
		r.receipts = append(r.receipts, receipt{string(name), binary.LittleEndian.Uint64(numbers), binary.LittleEndian.Uint32(numbers[8:])})
		rest = numbers[12:]
	}
	return nil
}

func (r *receiptFS) write() error {
	clear(r.sector[:])
	b := r.sector[:4]
	for _, c := range r.receipts {
		b = append(append(b, byte(len(c.name))), c.name...)
		b = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint64(b, c.size), c.sum)
	}
	binary.LittleEndian.PutUint32(r.sector[:], crc32.Checksum(r.sector[4:], castagnoli))
	_, err := r.file.WriteAt(r.sector[:], 0)
	return err
}

func (r *receiptFS) verify(want receipt) error {
	file, err := r.Open(r.PathJoin(r.dir, want.name))
	if err != nil {
		return err
	}
	sum := crc32.New(castagnoli)
	n, err := io.CopyN(sum, file, int64(want.size))
	switch {
	case errors.Is(err, io.EOF):
		err = fmt.Errorf("it has %d bytes, and had %d", n, want.size)
	case err == nil && sum.Sum32() != want.sum:
		err = errors.New("its checksum has changed")
	}
	return errors.Join(err, file.Close())
}

// issue records a sync.
func (r *receiptFS) issue(c receipt) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if i := slices.IndexFunc(r.receipts, func(old receipt) bool { return old.name == c.name }); i >= 0 {
		r.receipts[i] = c
		return r.write()
	}
	if err := syncDir(r.FS, r.dir); err != nil { // the file's name must be durable too
		return err
	}
	if r.receipts = append(r.receipts, c); len(r.receipts) <= maxReceipts {
		return r.write()
	}
	oldest := max(0, slices.IndexFunc(r.receipts, func(c receipt) bool { return isLog(c.name) }))
	r.receipts = slices.Delete(r.receipts, oldest, oldest+1)
	return errors.Join(r.write(), r.file.SyncData())
}

func (r *receiptFS) withdraw(of func(name string) bool) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	before := len(r.receipts)
	if r.receipts = slices.DeleteFunc(r.receipts, func(c receipt) bool { return of(c.name) }); len(r.receipts) == before {
		return nil
	}
	return errors.Join(r.write(), r.file.SyncData())
}

func (r *receiptFS) withdrawFile(path string) error {
	return r.withdraw(func(name string) bool { return name == r.PathBase(path) })
}

func (r *receiptFS) Unwrap() vfs.FS { return r.FS }

func (r *receiptFS) Create(path string, category vfs.DiskWriteCategory) (vfs.File, error) {
	name := r.PathBase(path)
	if !isLog(name) && !strings.HasPrefix(name, "MANIFEST-") {
		return r.FS.Create(path, category)
	}
	if err := r.withdrawFile(path); err != nil {
		return nil, err
	}
	f, err := r.FS.Create(path, category)
	return &receiptedFile{f, r, receipt{name: name}}, err
}

func (r *receiptFS) ReuseForWrite(oldPath, path string, category vfs.DiskWriteCategory) (vfs.File, error) {
	if err := r.withdrawFile(oldPath); err != nil {
		return nil, err
	}
	f, err := r.FS.ReuseForWrite(oldPath, path, category)
	return &receiptedFile{f, r, receipt{name: r.PathBase(path)}}, err
}

func (r *receiptFS) Remove(path string) error {
	if err := r.withdrawFile(path); err != nil {
		return err
	}
	return r.FS.Remove(path)
}

type receiptedFile struct {
	vfs.File
	fs      *receiptFS
	written receipt
}

func (f *receiptedFile) Write(p []byte) (int, error) {
	f.written.size += uint64(len(p))
	f.written.sum = crc32.Update(f.written.sum, castagnoli, p)
	return f.File.Write(p)
}

func (f *receiptedFile) Sync() error     { return f.synced(f.File.Sync()) }
func (f *receiptedFile) SyncData() error { return f.synced(f.File.SyncData()) }

func (f *receiptedFile) synced(err error) error {
	if err != nil {
		return err
	}
	return f.fs.issue(f.written)
}
