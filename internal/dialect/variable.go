package dialect

import (
	"maps"
	"time"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// Characteristics are a transaction's level and access mode.
type Characteristics struct {
	Level                isolation.Level
	ReadOnly, Deferrable bool
}

// Settings are the system variables in the form in which they are obeyed.
type Settings struct {
	Characteristics
	Locking   isolation.Settings
	Statement expr.Settings

	Autocommit bool
	// Chain and Release are what a plain COMMIT or ROLLBACK goes on to do.
	Chain, Release bool
	// BeginLock is what a transaction that a driver begins takes at once.
	BeginLock isolation.Access
	// A zero timeout is none.
	StatementTimeout, IdleTimeout, IdleInTransactionTimeout time.Duration
	// Mode holds flags of the dialect's own. A change makes the session parse and plan afresh.
	Mode uint64
	// SearchPath lists the schemas in which names are sought. It is nil in a dialect without schemas.
	SearchPath []string
	// Role is what the session acts as in place of its account, unless it is empty.
	Role string
	// SkipRoutines lets the definitions of routines and triggers pass, with a warning and no effect.
	SkipRoutines bool

	// The rest count only in the server's values.
	ServerReadOnly bool
	NoGapLocks     bool
	MaxSessions    int
	MaxMessage     int
}

// A Variable is a system variable.
type Variable struct {
	// Names holds its name and any aliases.
	Names   []string
	Default value.Value

	GlobalOnly, SessionOnly bool
	// Fixed is set if it only describes the server, and takes no value but its default.
	Fixed bool
	// AtStartOnly is set if only an option can change it.
	AtStartOnly bool
	// Characteristic is set if, with no scope given, it is set for the next transaction only.
	Characteristic bool
	// OfTransaction is set if it is a characteristic of the open transaction alone. Apply then
	// changes Characteristics, and Read gives its value from them.
	OfTransaction bool
	Read          func(Characteristics) value.Value
	// Reported is set if the protocol tells the client of each change.
	Reported bool
	// Needs lists the privileges of which one is needed to set it globally.
	Needs catalog.Privileges

	// Parse checks a new value and returns it in its usual form; it is nil if nothing can set it.
	Parse func(name string, v value.Value) (value.Value, error)
	// Apply, unless nil, puts a value into effect.
	Apply func(*Settings, value.Value)
	// Compute, unless nil, gives the value in place of a stored one.
	Compute func(Host) value.Value
	// Choices, unless nil, names the values that it takes.
	Choices []string
	// Switch is set if the values 0 and 1 are shown as OFF and ON.
	Switch bool
}

// Check returns the value that assigning v under a name would store.
func (variable *Variable) Check(name string, v value.Value, global, atStart bool) (value.Value, error) {
	switch {
	case variable.Parse == nil || variable.AtStartOnly && !atStart:
		return v, sqlerr.VariableReadOnly.New(name)
	case global && variable.SessionOnly:
		return v, sqlerr.VariableNotGlobal.New(name)
	case !global && variable.GlobalOnly:
		return v, sqlerr.VariableOnlyGlobal.New(name)
	}
	return variable.Parse(name, v)
}

// Values are the system variables of a session or of the server.
type Values struct {
	Settings
	changed map[*Variable]value.Value
}

// Defaults returns the values that a dialect starts with.
func Defaults(d Dialect) *Values {
	values := &Values{changed: map[*Variable]value.Value{}}
	for _, v := range d.Variables() {
		if v.Apply != nil {
			v.Apply(&values.Settings, v.Default)
		}
	}
	return values
}

// Clone returns a copy that changes apart.
func (values *Values) Clone() *Values { return &Values{values.Settings, maps.Clone(values.changed)} }

// Get returns a variable's stored value.
func (values *Values) Get(v *Variable) value.Value {
	if changed, ok := values.changed[v]; ok {
		return changed
	}
	return v.Default
}

// Set stores a value that Check has returned, and puts it into effect.
func (values *Values) Set(v *Variable, to value.Value) {
	if values.changed[v] = to; v.Apply != nil {
		v.Apply(&values.Settings, to)
	}
}
