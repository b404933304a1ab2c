package inspect

// A Table is the start of a table, with the versions that its rows have now.
type Table struct {
	Name    string
	Columns []string
	Rows    []Row
	Indexes []Index
	// More is set if rows are left out.
	More bool
}

// A Row is its versions, from the newest.
type Row []Version

// A Version is one state of a row.
type Version struct {
	// Values is nil for a deletion, and for the time before the row was inserted.
	Values  []string
	Deleted bool
	// Writer is a session, or zero if that is no longer known.
	Writer    uint64
	Committed bool
	// SeenBy holds the sessions whose open transactions would get it from a plain read.
	SeenBy []uint64
}

// An Index is the first keys of one, deleted or not, named as the targets of locks are.
type Index struct {
	Name string
	Keys []string
}
