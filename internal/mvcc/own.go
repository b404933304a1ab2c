package mvcc

// HasWritten reports whether an entry's newest version is the transaction's.
func (t *Txn) HasWritten(ix *Index, key string) (bool, error) {
	ix.LatchAt(key)
	defer ix.Unlatch()
	r, err := ix.Seek(key)
	return r.Key == key && r.Writer == t, err
}

// Temporary reports whether the index is one session's own.
func (ix *Index) Temporary() bool { return ix.temporary }
