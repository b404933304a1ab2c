package sqlerr

// Broken keys, in the standard's terms. A key is given as "(a, b)=(1, 2)".
const (
	KeyExists          Condition = "key exists"                       // index, table, key
	KeyNotPresent      Condition = "key is not in the parent"         // constraint, child, parent, key
	KeyStillReferenced Condition = "key is still referred to"         // constraint, child, parent, key
	KeyRestricted      Condition = "key is referred to with RESTRICT" // constraint, child, parent, key
)
