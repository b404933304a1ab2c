// Package embedded is the database/sql driver: each connection is a session, called directly.
//
// A [Connector] either opens a data source name, whose database it shares with the rest of the
// process, or is given an instance and a login. What differs between engines, as their usual
// drivers present them, is in a manner.
package embedded

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"sync"

	"github.com/isola/isola/internal/session"
)

// A database is an instance that stays open for as long as any connector or connection uses it.
type database struct {
	*session.Instance
	name string // if it is in memory, and not private
	dir  string
	// identity tells the directory under any of its paths.
	identity fs.FileInfo
	users    int // guarded by opened
	// borrowed is set if the instance is someone else's to close.
	borrowed bool
}

// opened lists the process's databases. It stays locked while one opens or closes, so that nobody
// finds a directory locked and yet not listed.
var opened struct {
	sync.Mutex
	all []*database
}

// acquire finds or opens a source's database. Its release must follow.
func acquire(s *source) (*database, error) {
	opened.Lock()
	defer opened.Unlock()
	identity, _ := os.Stat(s.Dir) // a missing directory is the same as no other
	for _, d := range opened.all {
		if s.name != "" && d.name == s.name || os.SameFile(d.identity, identity) {
			if d.Engine != s.Engine {
				return nil, fmt.Errorf("the database is open with the %s engine, not %s", d.Engine.Name, s.Engine.Name)
			}
			if s.Detect != nil && d.Detector() == nil {
				return nil, errors.New("the database is already open without detect=true")
			}
			if open := d.Memory(); s.Memory.Or(open) != open {
				return nil, fmt.Errorf("the database is already open with cache_size=%v, query_memory=%v and version_memory=%v", open.Cache, open.Query, open.Versions)
			}
			d.users++
			return d, nil
		}
	}
	instance, err := session.Open(s.Options)
	if err != nil {
		return nil, err
	}
	d := &database{Instance: instance, name: s.name, dir: s.Dir, users: 1}
	d.identity, _ = os.Stat(s.Dir)
	opened.all = append(opened.all, d)
	return d, nil
}

// retain adds a user, unless the last has gone.
func (d *database) retain() bool {
	opened.Lock()
	defer opened.Unlock()
	if d.users == 0 {
		return false
	}
	d.users++
	return true
}

func (d *database) release() error {
	opened.Lock()
	defer opened.Unlock()
	if d.users--; d.users > 0 || d.borrowed {
		return nil
	}
	opened.all = slices.DeleteFunc(opened.all, func(other *database) bool { return other == d })
	return d.Close()
}
