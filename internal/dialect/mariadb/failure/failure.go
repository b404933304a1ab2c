// Package failure holds MariaDB's error codes and messages: those of the core's conditions, and
// those that only this dialect raises.
package failure

import (
	"errors"
	"fmt"
	"strings"

	"github.com/isola/isola/internal/sqlerr"
)

// A Form is an error whose message has yet to be filled in.
type Form struct {
	Code   int
	State  string
	Format string
}

// New fills in the message.
func (f Form) New(args ...any) *sqlerr.Report {
	return &sqlerr.Report{Code: f.Code, State: f.State, Message: fmt.Sprintf(f.Format, args...)}
}

// The errors of the dialect's own.
var (
	Syntax = Form{1064, "42000", "You have an error in your SQL syntax; check the manual that corresponds to " +
		"your MariaDB server version for the right syntax to use near '%.80s' at line %d"}
	EmptyQuery        = Form{1065, "42000", "Query was empty"}
	TooDeep           = Form{1473, "HY000", "Too high level of nesting: the limit is %s"}
	TooManyParameters = Form{1390, "HY000", "Prepared statement contains too many placeholders"}
	InvalidCharacters = Form{1300, "HY000", "Invalid utf8mb4 character string: '%X'"}
	ArgumentCount     = Form{1582, "42000", "Incorrect parameter count in the call to native function '%s'"}
	UnknownVariable   = Form{1193, "HY000", "Unknown system variable '%s'"}
	VariableValue     = Form{1231, "42000", "Variable '%s' can't be set to the value of '%s'"}
	VariableType      = Form{1232, "42000", "Incorrect argument type to variable '%s'"}
	VariableScope     = Form{1238, "HY000", "Variable '%s' is a %s variable"}
	LocalFilesOff     = Form{4166, "HY000", "The used command is not allowed because the MariaDB server or client has disabled the local infile capability"}
	NotOfType         = Form{1347, "HY000", "'%s' is not of type '%s'"}
	NotPerStatement   = Form{1971, "42000", "The system variable %s cannot be set in SET STATEMENT."}
	UnknownTimeZone   = Form{1298, "HY000", "Unknown or incorrect time zone: '%s'"}
	PasswordFormat    = Form{1372, "HY000", "Password hash should be a 41-digit hexadecimal number"}
	DerivedAlias      = Form{1248, "42000", "Every derived table must have its own alias"}
	WrongUsage        = Form{1221, "HY000", "Incorrect usage of %s and %s"}
	FrameNotAllowed   = Form{4017, "HY000", "Window frame is not allowed with '%s'"}
	BadOnUpdate       = Form{1294, "HY000", "Invalid ON UPDATE clause for '%s' column"}
	ColumnTooLong     = Form{1074, "42000", "Column length too big for column '%s' (max = %d); use BLOB or TEXT instead"}
	PrecisionTooBig   = Form{1426, "42000", "Too big precision specified for '%s'. Maximum is %d"}
	ScaleTooBig       = Form{1425, "42000", "Too big scale specified for '%s'. Maximum is %d"}
	ScaleOverDigits   = Form{1427, "42000", "For float(M,D), double(M,D) or decimal(M,D), M must be >= D (column '%s')"}

	OutOfRange        = Form{1264, "22003", "Out of range value for column '%s' at row %d"}
	TooLong           = Form{1406, "22001", "Data too long for column '%s' at row %d"}
	IncorrectValue    = Form{1366, "22007", "Incorrect %s value: '%.128s' for column `%s`.`%s`.`%s` at row %d"}
	IncorrectTime     = Form{1292, "22007", "Incorrect %s value: '%.128s' for column `%s`.`%s`.`%s` at row %d"}
	Truncated         = Form{1292, "22007", "Truncated incorrect %s value: '%.128s'"}
	NotATime          = Form{1292, "22007", "Incorrect %s value: '%.128s'"}
	Overflow          = Form{1690, "22003", "%s value is out of range in '%s'"}
	TimeOverflow      = Form{1441, "22008", "Datetime function: datetime field overflow"}
	DivisionByZero    = Form{1365, "22012", "Division by 0"}
	ResultTooLarge    = Form{1301, "HY000", "Result of %s() was larger than max_allowed_packet (%d) - truncated"}
	GroupConcatCut    = Form{1260, "HY000", "Row %d was cut by GROUP_CONCAT()"}
	BadHandshake      = Form{1043, "08S01", "Bad handshake"}
	UnknownCommand    = Form{1047, "08S01", "Unknown command"}
	PacketTooLarge    = Form{1153, "08S01", "Got a packet bigger than 'max_allowed_packet' bytes"}
	InsecureTransport = Form{3159, "HY000", "Connections using insecure transport are prohibited; connect with TLS, or start the server with --allow-plaintext"}
	PacketOrder       = Form{1156, "08S01", "Got packets out of order"}
	MalformedPacket   = Form{1835, "HY000", "Malformed communication packet"}
)

// Describe returns any error in MariaDB's terms.
func Describe(err error) *sqlerr.Report {
	if report, ok := errors.AsType[*sqlerr.Report](err); ok {
		return report
	}
	condition, args, _ := sqlerr.Split(err)
	form, known := conditions[condition]
	if !known {
		return Form{1105, "HY000", "%v"}.New(err)
	}
	if condition == sqlerr.BadName {
		form.Code = badNameCodes[fmt.Sprint(args[0])]
	}
	return form.New(args...)
}

// SyntaxAt returns the syntax error for an offset in a statement.
func SyntaxAt(text string, offset int) error {
	return Syntax.New(strings.TrimSpace(text[offset:]), 1+strings.Count(text[:offset], "\n"))
}

var badNameCodes = map[string]int{"database": 1102, "table": 1103, "column": 1166, "index": 1280}

const deadlockMessage = "Deadlock found when trying to get lock; try restarting transaction"

const rowTooWideMessage = "Row size too large. The maximum row size for the used table type, not counting BLOBs, is %d. " +
	"This includes storage overhead, check the manual. You have to change some columns to TEXT or BLOBs"

var conditions = map[sqlerr.Condition]Form{
	sqlerr.UnknownWindow:         {4009, "HY000", "Window specification with name '%s' is not defined"},
	sqlerr.WindowTwice:           {4010, "HY000", "Multiple window specifications with the same name '%s'"},
	sqlerr.WindowRepartitioned:   {4011, "HY000", "Window specification referencing another one '%s' cannot contain partition list"},
	sqlerr.WindowReordered:       {4012, "HY000", "Referenced window specification '%s' already contains order list"},
	sqlerr.WindowReframed:        {4013, "HY000", "Referenced window specification '%s' cannot contain window frame"},
	sqlerr.BadFrame:              {4014, "HY000", "Unacceptable combination of window frame bound specifications"},
	sqlerr.WindowInClause:        {4015, "HY000", "Window function is allowed only in SELECT list and ORDER BY clause%.0s"},
	sqlerr.NestedWindow:          {4016, "HY000", "Window function is not allowed in window specification"},
	sqlerr.RangeNeedsOneKey:      {4019, "HY000", "RANGE-type frame requires ORDER BY clause with single sort key"},
	sqlerr.TilesNotPositive:      {4024, "HY000", "Argument of NTILE must be greater than 0"},
	sqlerr.NthNotPositive:        {1210, "HY000", "Incorrect arguments to NTH_VALUE"},
	sqlerr.WindowInAggregate:     {4074, "HY000", "Window functions can not be used as arguments to group functions."},
	sqlerr.CommonTableWidth:      {4002, "HY000", "WITH column list and SELECT field list have different column counts"},
	sqlerr.CommonTableTwice:      {4004, "HY000", "Duplicate query name `%s` in WITH clause"},
	sqlerr.RecursionWithoutUnion: {4005, "HY000", "No anchors for recursive WITH element '%s'"},
	sqlerr.RecursionWithoutSeed:  {4005, "HY000", "No anchors for recursive WITH element '%s'"},
	sqlerr.RecursionRestricted:   {4008, "HY000", "Restrictions imposed on recursive definitions are violated for table '%s'"},
	sqlerr.RecursionAggregates:   {4008, "HY000", "Restrictions imposed on recursive definitions are violated for table '%s'"},
	sqlerr.TooManyRounds:         {1931, "HY000", "Query execution was interrupted. The query exceeded max_recursive_iterations = %d. The query result may be incomplete"},
	sqlerr.UnknownTarget:         {1109, "42S02", "Unknown table '%s' in MULTI DELETE"},
	sqlerr.NotUpdatable:          {1288, "HY000", "The target table %s of the %s is not updatable"},

	sqlerr.Deadlock:          {1213, "40001", deadlockMessage},
	sqlerr.NamedLockDeadlock: {1213, "40001", deadlockMessage},
	sqlerr.LockTimeout:       {1205, "HY000", "Lock wait timeout exceeded; try restarting transaction"},
	sqlerr.StaleSnapshot:     {1020, "HY000", "Record has changed since last read in table '%s'; try restarting transaction"},
	sqlerr.DefinitionChanged: {1412, "HY000", "Table definition has changed, please retry transaction"},
	sqlerr.Interrupted:       {1317, "70100", "Query execution was interrupted"},
	sqlerr.FieldsMissing:     {1261, "01000", "Row %d doesn't contain data for all columns"},
	sqlerr.FieldsLeftOver:    {1262, "01000", "Row %d was truncated; it contained more data than there were input columns"},
	sqlerr.StatementTimeout:  {1969, "70100", "Query execution was interrupted (max_statement_time exceeded)"},
	sqlerr.SessionKilled:     {1927, "70100", "Connection was killed"},
	sqlerr.InTransaction:     {1568, "25001", "Transaction characteristics can't be changed while a transaction is in progress"},
	sqlerr.ReadOnlyTxn:       {1792, "25006", "Cannot execute statement in a READ ONLY transaction"},
	sqlerr.ReadOnlyServer:    {1290, "HY000", "The MariaDB server is running with the --read-only option so it cannot execute this statement"},
	sqlerr.NoSavepoint:       {1305, "42000", "SAVEPOINT %s does not exist"},
	sqlerr.SnapshotTooOld:    {1412, "HY000", "The snapshot is too old; start the transaction again, or raise the server's version memory"},
	sqlerr.QueryTooLarge:     {1038, "HY001", "Out of sort memory: the statement needs more than the query memory of %s"},
	sqlerr.TxnTooLarge:       {1197, "HY000", "The transaction has changed more than 2 GiB; split it into several"},
	sqlerr.CommitUnknown:     {1180, "HY000", "Got error \"%v\" during COMMIT; its outcome is unknown until the server restarts"},
	sqlerr.TableNotLocked:    {1100, "HY000", "Table '%s' was not locked with LOCK TABLES"},
	sqlerr.TableReadLocked:   {1099, "HY000", "Table '%s' was locked with a READ lock and can't be updated"},
	sqlerr.TablesLocked:      {1192, "HY000", "Can't execute the given command because you have active locked tables or an active transaction"},
	sqlerr.XAUnknown:         {1397, "XAE04", "XAER_NOTA: Unknown XID"},
	sqlerr.XADuplicate:       {1440, "XAE08", "XAER_DUPID: The XID already exists"},
	sqlerr.XAOutside:         {1400, "XAE09", "XAER_OUTSIDE: Some work is done outside global transaction"},
	sqlerr.XAState:           {1399, "XAE07", "XAER_RMFAIL: The command cannot be executed when global transaction is in the %s state"},
	sqlerr.XAInvalid:         {1398, "XAE05", "XAER_INVAL: Invalid arguments (or unsupported command)"},
	sqlerr.XADeadlock:        {1614, "XA102", "XA_RBDEADLOCK: Transaction branch was rolled back: deadlock was detected"},
	sqlerr.XARolledBack:      {1402, "XA100", "XA_RBROLLBACK: Transaction branch was rolled back"},

	sqlerr.DuplicateKey:      {1062, "23000", "Duplicate entry '%.64s' for key '%s'"},
	sqlerr.NullViolation:     {1048, "23000", "Column '%s' cannot be null"},
	sqlerr.NoDefault:         {1364, "HY000", "Field '%s' doesn't have a default value"},
	sqlerr.CheckViolation:    {4025, "23000", "CONSTRAINT `%s` failed for `%s`.`%s`"},
	sqlerr.NoParentRow:       {1452, "23000", "Cannot add or update a child row: a foreign key constraint fails (%s)"},
	sqlerr.RowIsReferenced:   {1451, "23000", "Cannot delete or update a parent row: a foreign key constraint fails (%s)"},
	sqlerr.TableIsReferenced: {1451, "23000", "Cannot delete or update a parent row: a foreign key constraint fails"},
	sqlerr.TruncateParent:    {1701, "42000", "Cannot truncate a table referenced in a foreign key constraint (%s)"},
	sqlerr.CascadeTooDeep:    {1296, "HY000", "Got error 193 'Foreign key cascade exceeds the depth of %d' from InnoDB"},
	sqlerr.CounterExhausted:  {167, "22003", "Out of range value for column '%s' at row %d"},
	sqlerr.DataTruncated:     {1265, "01000", "Data truncated for column '%s' at row %d"},

	sqlerr.NotSupported:       {1235, "42000", "This version of MariaDB doesn't yet support '%s'"},
	sqlerr.NoDatabase:         {1046, "3D000", "No database selected"},
	sqlerr.UnknownDatabase:    {1049, "42000", "Unknown database '%s'"},
	sqlerr.UnknownTable:       {1146, "42S02", "Table '%s.%s' doesn't exist"},
	sqlerr.UnknownQualifier:   {1051, "42S02", "Unknown table '%s'"},
	sqlerr.UnknownColumn:      {1054, "42S22", "Unknown column '%s' in '%s'"},
	sqlerr.UnknownIndex:       {1176, "42000", "Key '%s' doesn't exist in table '%s'"},
	sqlerr.AmbiguousColumn:    {1052, "23000", "Column '%s' in %s is ambiguous"},
	sqlerr.DuplicateAlias:     {1066, "42000", "Not unique table/alias: '%s'"},
	sqlerr.ColumnTwice:        {1110, "42000", "Column '%s' specified twice"},
	sqlerr.ValueCount:         {1136, "21S01", "Column count doesn't match value count at row %d"},
	sqlerr.OperandColumns:     {1241, "21000", "Operand should contain %d column(s)"},
	sqlerr.SetColumns:         {1222, "21000", "The used SELECT statements have a different number of columns"},
	sqlerr.IntoRows:           {1172, "42000", "Result consisted of more than one row"},
	sqlerr.IntoNoRow:          {1329, "02000", "No data - zero rows fetched, selected, or processed"},
	sqlerr.SubqueryRows:       {1242, "21000", "Subquery returns more than 1 row"},
	sqlerr.MisplacedAggregate: {1111, "HY000", "Invalid use of group function"},
	sqlerr.BadGroupKey:        {1056, "42000", "Can't group on '%s'"},
	sqlerr.NotGrouped:         {1055, "42000", "'%s' isn't in GROUP BY"},
	sqlerr.NoTables:           {1096, "HY000", "No tables used"},
	sqlerr.TooManyTables:      {1116, "HY000", "Too many tables; MariaDB can only use %d tables in a join"},
	sqlerr.BadArguments:       {1210, "HY000", "Incorrect arguments to %s"},
	sqlerr.UnknownStatement:   {1243, "HY000", "Unknown prepared statement handler (%v) given to %s"},
	sqlerr.NotPreparable:      {1295, "HY000", "This command is not supported in the prepared statement protocol yet"},
	sqlerr.TooManySavepoints:  {1041, "HY000", "A transaction can have at most %d savepoints"},
	sqlerr.TooManyStatements:  {1461, "42000", "Can't create more than max_prepared_stmt_count statements (current value: %d)"},

	sqlerr.DatabaseExists:     {1007, "HY000", "Can't create database '%s'; database exists"},
	sqlerr.DropNoDatabase:     {1008, "HY000", "Can't drop database '%s'; database doesn't exist"},
	sqlerr.NotImmutable:       {1901, "HY000", "Function or expression that is not deterministic cannot be used in the %s"},
	sqlerr.GeneratedFrom:      {1901, "HY000", "Function or expression '%s' cannot be used in the GENERATED ALWAYS AS clause of `%s`"},
	sqlerr.GeneratedIgnored:   {1906, "HY000", "The value specified for generated column '%s' in table '%s' has been ignored"},
	sqlerr.RoutineSkipped:     {1105, "HY000", "Skipped %s"},
	sqlerr.DropNoView:         {4092, "42S02", "Unknown VIEW: '%[2]s.%[1]s'"},
	sqlerr.IsAView:            {1965, "42S02", "'%s.%s' is a view"},
	sqlerr.WrongKind:          {1347, "HY000", "'%s' is not %s"},
	sqlerr.ViewInvalid:        {1356, "HY000", "View '%s.%s' references invalid table(s) or column(s) or function(s) or definer/invoker of view lack rights to use them"},
	sqlerr.ViewRecursion:      {1462, "HY000", "`%s`.`%s` contains view recursion"},
	sqlerr.ViewColumnCount:    {1353, "HY000", "View's SELECT and view's field list have different column counts"},
	sqlerr.ViewNotUpdatable:   {1288, "HY000", "The target table %s of the %s is not updatable"},
	sqlerr.ViewNotInsertable:  {1471, "HY000", "The target table %s of the INSERT is not insertable-into"},
	sqlerr.CheckOptionFailed:  {1369, "44000", "CHECK OPTION failed `%s`.`%s`"},
	sqlerr.CheckOptionUseless: {1368, "HY000", "CHECK OPTION on non-updatable view `%s`.`%s`"},
	sqlerr.TableExists:        {1050, "42S01", "Table '%s' already exists"},
	sqlerr.DropNoTable:        {1051, "42S02", "Unknown table '%s'"},
	sqlerr.DropNoObject:       {1091, "42000", "Can't DROP %s `%s`; check that it exists"},
	sqlerr.DuplicateColumn:    {1060, "42S21", "Duplicate column name '%s'"},
	sqlerr.DuplicateIndex:     {1061, "42000", "Duplicate key name '%s'"},
	sqlerr.DuplicateName:      {1826, "HY000", "Duplicate %s constraint name '%s'"},
	sqlerr.MultiplePrimary:    {1068, "42000", "Multiple primary key defined"},
	sqlerr.UnknownKeyColumn:   {1072, "42000", "Key column '%s' doesn't exist in table"},
	sqlerr.KeyTooLong:         {1071, "42000", "Specified key was too long; max key length is %d bytes"},
	sqlerr.TooManyKeys:        {1069, "42000", "Too many %[1]s specified; max %[2]d %[1]s allowed"},
	sqlerr.KeyNeedsLength:     {1170, "42000", "BLOB/TEXT column '%s' used in key specification without a key length"},
	sqlerr.BadKeyPrefix:       {1089, "HY000", "Incorrect prefix key; the used key part isn't a string or the used length is longer than the key part"},
	sqlerr.BadAutoColumn:      {1075, "42000", "Incorrect table definition; there can be only one auto column and it must be defined as a key"},
	sqlerr.BadColumnSpec:      {1063, "42000", "Incorrect column specifier for column '%s'"},
	sqlerr.BadDefault:         {1067, "42000", "Invalid default value for '%s'"},
	sqlerr.BadForeignKey:      {1005, "HY000", "Can't create table `%s`.`%s` (errno: 150 \"Foreign key constraint is incorrectly formed\")"},
	sqlerr.BadName:            {0, "42000", "Incorrect %s name '%s'"},
	sqlerr.NameTooLong:        {1059, "42000", "Identifier name '%.100s' is too long"},
	sqlerr.NoColumns:          {1113, "42000", "A table must have at least 1 column"},
	sqlerr.DropAllColumns:     {1090, "42000", "You can't delete all columns with ALTER TABLE; use DROP TABLE instead"},
	sqlerr.TooManyColumns:     {1117, "HY000", "Too many columns"},
	sqlerr.IndexInForeignKey:  {1553, "HY000", "Cannot drop index '%s': needed in a foreign key constraint"},
	sqlerr.ColumnInForeignKey: {1832, "HY000", "Cannot change column '%s': used in a foreign key constraint '%s'"},
	sqlerr.ColumnIsReferenced: {1833, "HY000", "Cannot change column '%s': used in a foreign key constraint '%s' of table '%s'"},
	sqlerr.DropKeyColumn:      {1828, "HY000", "Cannot drop column '%s': needed in a foreign key constraint '%s'"},
	sqlerr.DropParentColumn:   {1829, "HY000", "Cannot drop column '%s': needed in a foreign key constraint '%s' of table `%s`.`%s`"},
	sqlerr.ForeignKeyNameUsed: {1005, "HY000", "Can't create table `%s`.`%s` (errno: 121 \"Duplicate key on write or update\")"},
	sqlerr.CheckOnAutoColumn:  {1901, "HY000", "Function or expression 'AUTO_INCREMENT' cannot be used in the CHECK clause of `%s`"},
	sqlerr.RowTooWide:         {1118, "42000", rowTooWideMessage},
	sqlerr.NeedsAlgorithm:     {1845, "0A000", "ALGORITHM=%s is not supported for this operation. Try ALGORITHM=%s"},
	sqlerr.NeedsAlgorithmFor:  {1846, "0A000", "ALGORITHM=%s is not supported. Reason: %s. Try ALGORITHM=%s"},
	sqlerr.NotInDefinition:    {1901, "HY000", "Function or expression '%s' cannot be used in the %s clause"},

	sqlerr.LoginDenied:        {1045, "28000", "Access denied for user '%s'@'%s' (using password: %s)"},
	sqlerr.DatabaseDenied:     {1044, "42000", "Access denied for user '%s'@'%s' to database '%s'"},
	sqlerr.ColumnDenied:       {1143, "42000", "%s command denied to user '%s'@'%s' for column '%s' in table '%s'"},
	sqlerr.TableDenied:        {1142, "42000", "%s command denied to user '%s'@'%s' for table `%s`.`%s`"},
	sqlerr.PrivilegeNeeded:    {1227, "42000", "Access denied; you need (at least one of) the %s privilege(s) for this operation"},
	sqlerr.AccountOperation:   {1396, "HY000", "Operation %s failed for %s"},
	sqlerr.UnknownAccount:     {1133, "28000", "Can't find any matching row in the user table"},
	sqlerr.NoSuchGrant:        {1141, "42000", "There is no such grant defined for user '%s' on host '%s'"},
	sqlerr.NoTableGrant:       {1147, "42000", "There is no such grant defined for user '%s' on host '%s' on table '%s'"},
	sqlerr.BadTableGrant:      {1144, "42000", "Illegal GRANT/REVOKE command; please consult the manual to see which privileges can be used"},
	sqlerr.BadGrantLevel:      {1221, "HY000", "Incorrect usage of DB GRANT and GLOBAL PRIVILEGES"},
	sqlerr.UnknownSession:     {1094, "HY000", "Unknown thread id: %d"},
	sqlerr.NotSessionOwner:    {1095, "HY000", "You are not owner of thread %d"},
	sqlerr.TooManySessions:    {1040, "08004", "Too many connections"},
	sqlerr.VariableReadOnly:   {1238, "HY000", "Variable '%s' is a read only variable"},
	sqlerr.VariableNotGlobal:  {1228, "HY000", "Variable '%s' is a SESSION variable and can't be used with SET GLOBAL"},
	sqlerr.VariableOnlyGlobal: {1229, "HY000", "Variable '%s' is a GLOBAL variable and should be set with SET GLOBAL"},
}
