package sqlerr

// A record of a file that is being loaded has too few or too many fields. Each takes its number.
const (
	FieldsMissing  Condition = "fields missing"
	FieldsLeftOver Condition = "fields left over"
)
