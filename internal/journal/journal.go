// Package journal remembers the statements of a transaction, so that whoever runs into one of its
// locks or changes can say which statement that came from.
//
// A lock carries its statement's number, and a version leads to its writer's journal. So a journal
// lasts as long as anything can conflict with its transaction, and no list of them is kept.
package journal

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"unicode/utf8"
)

const (
	// maxEntries bounds a journal; a full one forgets its older half.
	maxEntries = 256
	// maxText bounds the bytes kept of one statement.
	maxText = 1024
)

// A Header says whose transaction a journal is of.
type Header struct {
	Session              uint64
	User, Host, Database string // Host is the account's
	Level                uint8
	Started              time.Time
}

type entry struct {
	text    string
	number  uint32
	changes int32 // how many the transaction had made before it, or -1 if it can make none
}

// A Journal is written by one session and read by any. A nil one knows nothing.
type Journal struct {
	mu      sync.Mutex
	header  Header
	entries []entry
	first   [1]entry
	latest  atomic.Uint32
	kept    bool // only the writer uses it
}

// Next returns an empty journal for the session's next transaction: this one, unless it is kept.
func (j *Journal) Next(h Header) *Journal {
	if j == nil || j.kept {
		next := &Journal{header: h}
		if next.entries = next.first[:0]; j != nil && len(j.entries) > 1 {
			next.entries = make([]entry, 0, min(len(j.entries), 32))
		}
		return next
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	clear(j.entries)
	j.header, j.entries = h, j.entries[:0]
	return j
}

// Keep returns the journal, for something that outlasts its transaction.
func (j *Journal) Keep() *Journal {
	if j != nil {
		j.kept = true
	}
	return j
}

// Add notes the start of a statement. Numbers rise from one through a session.
func (j *Journal) Add(number uint32, text string) {
	if len(text) > maxText {
		end := maxText
		for end > maxText-utf8.UTFMax && !utf8.RuneStart(text[end]) {
			end--
		}
		text = text[:end] + " …"
	}
	j.latest.Store(number)
	j.mu.Lock()
	defer j.mu.Unlock()
	if len(j.entries) == maxEntries {
		j.entries = slices.Delete(j.entries, 0, maxEntries/2)
	}
	j.entries = append(j.entries, entry{text, number, -1})
}

// Writing notes that the latest statement may add to so many changes.
func (j *Journal) Writing(changes int) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if last := len(j.entries) - 1; last >= 0 && j.entries[last].changes < 0 {
		j.entries[last].changes = int32(changes)
	}
}

// Amend corrects the header. Only the writer may call it.
func (j *Journal) Amend(session uint64, level uint8) {
	if j.header.Session != session || j.header.Level != level {
		j.mu.Lock()
		defer j.mu.Unlock()
		j.header.Session, j.header.Level = session, level
	}
}

// Latest returns the number of the statement that started last.
func (j *Journal) Latest() uint32 {
	if j == nil {
		return 0
	}
	return j.latest.Load()
}

// Read returns the header and the last few statements, oldest first.
func (j *Journal) Read(limit int) (h Header, statements []string) {
	if j == nil {
		return h, nil
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, e := range j.entries[max(0, len(j.entries)-limit):] {
		statements = append(statements, e.text)
	}
	return j.header, statements
}

// Statement returns the text of a number, or "" if it is not known.
func (j *Journal) Statement(number uint32) string {
	return j.last(func(e entry) bool { return e.number == number })
}

// Author returns the statement that made a change, counted from one, or "" if it is not known. Any
// later statement started with that change made, whatever savepoints were rolled back to.
func (j *Journal) Author(change int) string {
	return j.last(func(e entry) bool { return e.changes >= 0 && int(e.changes) < change })
}

func (j *Journal) last(match func(entry) bool) string {
	if j == nil {
		return ""
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, e := range slices.Backward(j.entries) {
		if match(e) {
			return e.text
		}
	}
	return ""
}
