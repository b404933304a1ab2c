package failure

// The errors of types, collations and functions.
var (
	UnknownCollation  = Form{1273, "HY000", "Unknown collation: '%s'"}
	CollationMismatch = Form{1253, "42000", "COLLATION '%s' is not valid for CHARACTER SET '%s'"}
	CollationMix      = Form{1267, "HY000", "Illegal mix of collations (%s) and (%s) for operation '%s'"}
	DisplayWidth      = Form{1439, "42000", "Display width out of range for '%s' (max = %d)"}
	DuplicateMember   = Form{1291, "HY000", "Column '%s' has duplicated value '%s' in %s"}
	IllegalMember     = Form{1367, "22007", "Illegal set '%s' value found during parsing"}
	TooManyMembers    = Form{1097, "HY000", "Too many strings for column %s and SET"}
	FunctionValue     = Form{1411, "HY000", "Incorrect %s value: '%.128s' for function %s"}
	BadRegexp         = Form{1139, "42000", "Regex error '%s'"}
	JSONSyntax        = Form{4038, "HY000", "Syntax error in JSON text in argument %d to function '%s'"}
	JSONPath          = Form{4042, "HY000", "Syntax error in JSON path in argument %d to function '%s'"}
	JSONWildcard      = Form{4044, "HY000", "Wildcards or range in JSON path not allowed in argument %d to function '%s'"}
	JSONOneOrAll      = Form{4046, "HY000", "Argument 2 to function '%s' must be \"one\" or \"all\"."}
)
