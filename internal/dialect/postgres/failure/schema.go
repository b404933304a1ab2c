package failure

import "github.com/isola/isola/internal/sqlerr"

const (
	notice      = "00000"
	hintCascade = "Use DROP ... CASCADE to drop the dependent objects too."
)

var schema = forms{
	sqlerr.DatabaseExists: {state: "42P04", message: `database "%[1]v" already exists`},
	sqlerr.DropNoDatabase: {state: "3D000", message: `database "%[1]v" does not exist`},
	sqlerr.DatabaseInUse:  {state: "55006", message: `database "%[1]v" is being accessed by other users`},
	sqlerr.DatabaseIsOwn:  {state: "55006", message: "cannot drop the currently open database"},

	sqlerr.UnknownTable:   {state: "42P01", message: `relation "%[2]v" does not exist`},
	sqlerr.TableExists:    {state: "42P07", message: `relation "%[1]v" already exists`},
	sqlerr.DropNoTable:    {state: "42P01", message: `table "%[1]v" does not exist`},
	sqlerr.DropNoSequence: {state: "42P01", message: `sequence "%[1]v" does not exist`},
	sqlerr.DropNoIndex:    {state: "42704", message: `index "%[1]v" does not exist`},
	sqlerr.NotATable:      {state: "42809", message: `"%[1]v" is not a table`},
	sqlerr.NotASequence:   {state: "42809", message: `cannot open relation "%[1]v"`, detail: "This operation is not supported for tables."},
	sqlerr.WrongKind:      {state: "42809", message: `"%[1]v" is not %[2]v`},
	sqlerr.NameRace:       nameRace("pg_class", "relname"),
	sqlerr.TableNameRace:  nameRace("pg_type", "typname"),

	sqlerr.SkippedRelation:    {state: "42P07", message: `relation "%[1]v" already exists, skipping`},
	sqlerr.SkippedColumn:      {state: "42701", message: `column "%[1]v" of relation "%[2]v" already exists, skipping`},
	sqlerr.SkippedMissing:     {state: notice, message: `%[1]v "%[2]v" does not exist, skipping`},
	sqlerr.SkippedMissingPart: {state: notice, message: `%[1]v "%[2]v" of relation "%[3]v" does not exist, skipping`},
	sqlerr.DropCascaded:       {state: notice, message: "drop cascades to %[1]v"},
	sqlerr.TruncateCascaded:   {state: notice, message: `truncate cascades to table "%[1]v"`},

	sqlerr.HasDependents: {
		state: "2BP01", message: "cannot drop %[1]v because other objects depend on it", detail: "%[2]v depends on %[3]v", hint: hintCascade,
	},
	sqlerr.IndexOfConstraint: {
		state: "2BP01", message: "cannot drop index %[1]v because constraint %[1]v on table %[2]v requires it",
		hint: "You can drop constraint %[1]v on table %[2]v instead.",
	},
	sqlerr.TruncateReferenced: {
		state: "0A000", message: "cannot truncate a table referenced in a foreign key constraint",
		detail: `Table "%[1]v" references "%[2]v".`, hint: `Truncate table "%[1]v" at the same time, or use TRUNCATE ... CASCADE.`,
	},
	sqlerr.ChecksWaiting: {state: "55006", message: `cannot %[1]v "%[2]v" because it has pending trigger events`},

	sqlerr.DuplicateColumn:    {state: "42701", message: `column "%[1]v" specified more than once`},
	sqlerr.ColumnExists:       {state: "42701", message: `column "%[1]v" of relation "%[2]v" already exists`},
	sqlerr.NoSuchColumn:       {state: "42703", message: `column "%[1]v" of relation "%[2]v" does not exist`},
	sqlerr.NoColumnNamed:      {state: "42703", message: `column "%[1]v" does not exist`},
	sqlerr.TooManyColumns:     {state: "54011", message: "tables can have at most 1017 columns"},
	sqlerr.CannotConvert:      {state: "42804", message: `column "%[1]v" cannot be cast automatically to type %[2]v`},
	sqlerr.CannotConvertUsing: {state: "42804", message: `result of USING clause for column "%[1]v" cannot be cast automatically to type %[2]v`},
	sqlerr.NotInDefinition:    {state: "0A000", message: "cannot use subquery in %[2]v expression"},

	sqlerr.ConstraintExists: {state: "42710", message: `constraint "%[1]v" for relation "%[2]v" already exists`},
	sqlerr.NoSuchConstraint: {state: "42704", message: `constraint "%[1]v" of relation "%[2]v" does not exist`},
	sqlerr.SecondPrimary:    {state: "42P16", message: `multiple primary keys for table "%[1]v" are not allowed`},
	sqlerr.NullInPrimary:    {state: "42P16", message: `column "%[1]v" is in a primary key`},
	sqlerr.UnknownKeyColumn: {state: "42703", message: `column "%[1]v" named in key does not exist`},
	sqlerr.KeyColumnTwice:   {state: "42701", message: `column "%[1]v" appears twice in %[2]v constraint`},
	sqlerr.KeyTooLong:       {state: "54000", message: "index row size exceeds maximum %[1]v"},
	sqlerr.HoldsNulls:       {state: "23502", message: `column "%[1]v" of relation "%[2]v" contains null values`, table: "%[2]v", column: "%[1]v"},
	sqlerr.HoldsViolation: {
		state: "23514", message: `check constraint "%[1]v" of relation "%[2]v" is violated by some row`, table: "%[2]v", constraint: "%[1]v",
	},
	sqlerr.HoldsDuplicates: {
		state: "23505", message: `could not create unique index "%[1]v"`, detail: "Key %[3]v is duplicated.", table: "%[2]v", constraint: "%[1]v",
	},

	sqlerr.NoReferenceColumn: {state: "42703", message: `column "%[1]v" referenced in foreign key constraint does not exist`},
	sqlerr.NoParentPrimary:   {state: "42704", message: `there is no primary key for referenced table "%[1]v"`},
	sqlerr.NoParentKey:       {state: "42830", message: `there is no unique constraint matching given keys for referenced table "%[1]v"`},
	sqlerr.ReferenceWidth:    {state: "42830", message: "number of referencing and referenced columns for foreign key disagree"},
	sqlerr.ReferenceLifetime: {state: "42P16", message: "constraints on %[1]v tables may reference only %[1]v tables"},
	sqlerr.ReferenceTypes: {
		state: "42804", message: `foreign key constraint "%[1]v" cannot be implemented`,
		detail: `Key columns "%[2]v" of the referencing table and "%[3]v" of the referenced table are of incompatible types: %[4]v and %[5]v.`,
	},

	sqlerr.UnknownSchema:    {state: "3F000", message: `schema "%[1]v" does not exist`},
	sqlerr.SchemaExists:     {state: "42P06", message: `schema "%[1]v" already exists%[2]v`},
	sqlerr.NoSchemaSelected: {state: "3F000", message: "no schema has been selected to create in"},
	sqlerr.WrongState:       {state: "55000", message: "%[1]v"},
	sqlerr.NotImmutable:     {state: "42P17", message: "%[1]v is not immutable"},
	sqlerr.GeneratedFrom:    {state: "42P17", message: `cannot use generated column "%[1]v" in column generation expression`},
	sqlerr.GeneratedIgnored: {state: "428C9", message: `cannot insert a non-DEFAULT value into column "%[1]v"`},
	sqlerr.RoutineSkipped:   {state: "01000", message: "skipped %[1]v"},

	sqlerr.DropNoView:         {state: "42P01", message: `view "%[1]v" does not exist`},
	sqlerr.ViewInvalid:        {state: "42P16", message: `view "%[2]v" no longer fits what it reads`},
	sqlerr.ViewRecursion:      {state: "42P17", message: `infinite recursion detected in rules for relation "%[2]v"`},
	sqlerr.ViewColumnCount:    {state: "42601", message: "too many column names were specified"},
	sqlerr.ViewReshaped:       {state: "42P16", message: "%[1]v"},
	sqlerr.ViewNotUpdatable:   {state: "55000", message: `cannot run %[2]v on view "%[1]v"`},
	sqlerr.ViewNotInsertable:  {state: "55000", message: `cannot insert into view "%[1]v"`},
	sqlerr.CheckOptionFailed:  {state: "44000", message: `new row violates check option for view "%[2]v"`},
	sqlerr.CheckOptionUseless: {state: "0A000", message: "WITH CHECK OPTION is supported only on automatically updatable views"},

	sqlerr.BadSequence:     {state: "22023", message: "%[1]v"},
	sqlerr.SequenceSpent:   {state: "2200H", message: `nextval: reached %[2]v value of sequence "%[1]v" (%[3]v)`},
	sqlerr.OutsideSequence: {state: "22003", message: `setval: value %[1]v is out of bounds for sequence "%[2]v" (%[3]v..%[4]v)`},
	sqlerr.NoCurrentValue:  {state: "55000", message: `currval of sequence "%[1]v" is not yet defined in this session`},
	sqlerr.NoLastValue:     {state: "55000", message: "lastval is not yet defined in this session"},
}

// nameRace words two transactions' claim to one name, which in PostgreSQL is a clash in a key of its catalog.
func nameRace(table, column string) form {
	key := table + "_" + column + "_nsp_index"
	return form{state: "23505", message: `duplicate key value violates unique constraint "` + key + `"`, table: table, constraint: key}
}
