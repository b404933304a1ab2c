package sqlerr

// The conditions of roles, with their arguments.
const (
	AccessDenied      Condition = "access to an object denied" // kind, name
	NotOwner          Condition = "not the owner"              // kind, name
	ActionDenied      Condition = "action denied"              // the action
	UnknownRole       Condition = "unknown role"               // name
	UnknownRoleToSet  Condition = "unknown role to become"     // name
	RoleExists        Condition = "role exists"                // name
	RoleCannotLogIn   Condition = "role cannot log in"         // name
	RoleHasDependents Condition = "role has dependents"        // name
	RoleIsOwn         Condition = "role is the session's own"
	CircularRoles     Condition = "circular membership"         // group, member
	NothingGranted    Condition = "no privilege changed"        // "were granted" or "could be revoked", name
	BadPrivilege      Condition = "privilege of another object" // kind
	UnknownOwnedType  Condition = "unknown type to give away"   // name
)
