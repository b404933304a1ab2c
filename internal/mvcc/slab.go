package mvcc

import "strings"

const (
	// A transaction of largeTxn changes allocates in slabs, for the garbage collector's sake.
	largeTxn     = 256
	slabVersions = 64
	slabBytes    = 16 << 10
)

// A slab is the room that a large transaction has yet to use.
type slab struct {
	versions []version
	bytes    strings.Builder
}

func (t *Txn) newVersion() *version {
	if t.slab == nil {
		if len(t.changes) < largeTxn {
			return new(version)
		}
		t.slab = new(slab)
	}
	s := t.slab
	if len(s.versions) == 0 {
		s.versions = make([]version, slabVersions)
	}
	v := &s.versions[0]
	s.versions = s.versions[1:]
	return v
}

// ownBytes copies what may have been read from an arena, which a version that lasts would pin: the
// key of an entry that is not fresh, and the value of a deletion.
func (t *Txn) ownBytes(v *version, fresh bool) {
	switch s := t.slab; {
	case s != nil && v.size() < slabBytes/8:
		v.key, v.value = s.copy(v.key), s.copy(v.value)
	case fresh:
	case v.deleted:
		v.key, v.value = strings.Clone(v.key), strings.Clone(v.value)
	default:
		v.key = strings.Clone(v.key)
	}
}

func (s *slab) copy(text string) string {
	if text == "" {
		return ""
	}
	if s.bytes.Cap()-s.bytes.Len() < len(text) {
		s.bytes.Reset()
		s.bytes.Grow(slabBytes)
	}
	s.bytes.WriteString(text)
	return s.bytes.String()[s.bytes.Len()-len(text):]
}
