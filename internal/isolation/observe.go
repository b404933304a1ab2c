package isolation

import "github.com/isola/isola/internal/mvcc"

// Columns is a set of a table's columns, by their fields. The last bit stands for all the rest.
type Columns uint64

// AllColumns holds every column.
const AllColumns = ^Columns(0)

// SharedField is the first field without a bit of its own.
const SharedField = 63

// Field returns the set of one column.
func Field(field int) Columns { return 1 << min(field, SharedField) }

// A Reading is what a statement makes of the rows that a scan comes to.
type Reading struct {
	// Tested holds the columns that only decide whether a row matches, and Used those whose values
	// go further. A condition that cannot be frozen counts as a use.
	Tested, Used Columns
	// Locks is set if matching rows are locked afterwards, and Writes if they are changed.
	Locks, Writes, SkipLocked bool
	// Freeze, unless the span says it all, returns the filter with the present values of everything
	// but the row. That may be called later from any goroutine, but never two at a time.
	Freeze func() (Filter, error)
	// Held, unless nil, counts the values that the latest filter has gathered during its scan.
	Held func() int
}

// A Filter tests a stored row.
type Filter func(row string) (bool, error)

// A Sight is which versions a scan reads.
type Sight uint8

// The sights.
const (
	OfSnapshot    Sight = iota // those of a view
	OfCommitted                // each row's latest committed one, as the scan comes to it
	OfFrozen                   // the latest committed as the scan ends, since nothing can change behind it
	OfUncommitted              // possibly each row's very latest
)

// Sighted is a Txn that can say, within a statement, what a scan is about to read.
type Sighted interface {
	Sight(*Scan) (Sight, mvcc.View)
}

// Observed is a Txn that wants to know what a write assigns and reads, even where that changes nothing.
type Observed interface {
	// Assigns names the columns that the statement sets in the rows of a clustered index.
	Assigns(*Index, Columns)
	// Unchanged stands for the Update of a locked row that already has the assigned values.
	Unchanged(ix *Index, key string)
	// Consult stands for a read of a locked row that no Scan describes.
	Consult(ix *Index, key string, r *Reading)
}
