package sqlerr

// Conflicts under rules that lock rows late and track what is read.
const (
	RowLocked        Condition = "row is locked" // table
	DeletedMeanwhile Condition = "row deleted after the snapshot"
	NotSerializable  Condition = "dependencies may form a cycle" // the transaction's part in them
)
