package sqlerr

// Schema changes where tables, indexes and sequences share their names.
const (
	NotATable          Condition = "not a table"                                    // name
	WrongKind          Condition = "object of another kind"                         // name, the kind wanted with its article
	DropNoIndex        Condition = "no such index to drop"                          // index
	DropNoSequence     Condition = "no such sequence to drop"                       // sequence
	NameRace           Condition = "a concurrent transaction took the name"         // name
	TableNameRace      Condition = "a concurrent transaction took the table's name" // name
	SkippedRelation    Condition = "skipped, since the name is taken"               // name
	SkippedColumn      Condition = "skipped, since the column exists"               // column, table
	SkippedMissing     Condition = "skipped, since there is no such object"         // kind, name
	SkippedMissingPart Condition = "skipped, since the table has no such object"    // kind, name, table
	HasDependents      Condition = "other objects depend on it"                     // object, dependent, what it depends on
	IndexOfConstraint  Condition = "index belongs to a constraint"                  // index, table
	DropCascaded       Condition = "dependent object dropped"                       // object
	TruncateCascaded   Condition = "referring table emptied"                        // table
	TruncateReferenced Condition = "cannot empty a referenced table"                // child, parent
	ChecksWaiting      Condition = "table has checks waiting"                       // statement, table
	DatabaseInUse      Condition = "database in use"                                // database
	DatabaseIsOwn      Condition = "cannot drop the session's own database"
	NoSuchColumn       Condition = "table has no such column"                 // column, table
	NoSuchConstraint   Condition = "table has no such constraint"             // constraint, table
	NoColumnNamed      Condition = "no column of that name"                   // column
	ColumnExists       Condition = "table has such a column"                  // column, table
	ConstraintExists   Condition = "table has such a constraint"              // constraint, table
	SecondPrimary      Condition = "table has a primary key"                  // table
	KeyColumnTwice     Condition = "column twice in a key"                    // column, kind of key
	NullInPrimary      Condition = "column of the primary key cannot be null" // column
	HoldsNulls         Condition = "column holds nulls"                       // column, table
	HoldsViolation     Condition = "a row fails the new check"                // constraint, table
	HoldsDuplicates    Condition = "rows clash in the new key"                // index, table, key
	CannotConvert      Condition = "column cannot be converted"               // column, type
	CannotConvertUsing Condition = "expression cannot be converted"           // column, type
	NoReferenceColumn  Condition = "unknown column in a foreign key"          // column
	NoParentPrimary    Condition = "referenced table has no primary key"      // table
	NoParentKey        Condition = "referenced columns are not a unique key"  // table
	ReferenceWidth     Condition = "ends of a foreign key differ in width"
	ReferenceTypes     Condition = "ends of a foreign key differ in type"     // constraint, the two columns, their types
	ReferenceLifetime  Condition = "ends of a foreign key differ in lifetime" // the child's
)

// Sequences.
const (
	NotASequence    Condition = "not a sequence"                // name
	BadSequence     Condition = "bad options for a sequence"    // reason
	SequenceSpent   Condition = "sequence has run out"          // sequence, which bound, its value
	OutsideSequence Condition = "value is outside the sequence" // value, sequence, least, greatest
	NoCurrentValue  Condition = "sequence not yet used"         // sequence
	NoLastValue     Condition = "no sequence used yet"
)

// Schemas, generated columns and routines.
const (
	UnknownSchema    Condition = "no such schema" // schema
	SchemaExists     Condition = "schema exists"  // schema, remark
	NoSchemaSelected Condition = "no schema to create in"
	WrongState       Condition = "object is not in the state needed"          // reason
	NotImmutable     Condition = "expression is not immutable"                // clause
	GeneratedFrom    Condition = "generated column reads one that it may not" // that column, the generated one
	GeneratedIgnored Condition = "value for a generated column ignored"       // column, table
	RoutineSkipped   Condition = "routine or trigger skipped"                 // statement
)

// Views.
const (
	DropNoView         Condition = "no such view to drop"        // view, database
	IsAView            Condition = "a view is not a table"       // database, view
	ViewInvalid        Condition = "view has lost what it reads" // database, view
	ViewRecursion      Condition = "view reads itself"           // database, view
	ViewColumnCount    Condition = "column names do not fit the query"
	ViewReshaped       Condition = "view cannot be replaced so"                   // reason
	ViewNotUpdatable   Condition = "view is not updatable"                        // view, statement
	ViewNotInsertable  Condition = "view takes no rows"                           // view
	CheckOptionFailed  Condition = "row would leave the view"                     // database, view
	CheckOptionUseless Condition = "check option on a view that is not updatable" // database, view
)
