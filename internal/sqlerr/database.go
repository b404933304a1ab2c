package sqlerr

// Where transactions lock the whole database, and rows have IDs.
const (
	TableLocked          Condition = "table is locked within the shared cache" // table
	JournalInTransaction Condition = "journal changed in a transaction"        // "into" or "out of"
	NothingToEnd         Condition = "no transaction to end"                   // "commit" or "rollback"
	UniqueFailed         Condition = "unique key is taken"                     // table, columns, whether primary, whether hidden
	ReferenceMismatch    Condition = "parent lacks the foreign key's key"      // child, parent
	ColumnIsNeeded       Condition = "column cannot be dropped"                // column, what needs it
	HavingAlone          Condition = "HAVING clause on a non-aggregate query"
	IndexExists          Condition = "index exists" // index
)
