package failure

import "github.com/isola/isola/internal/sqlerr"

var roles = forms{
	sqlerr.AccessDenied:      {state: "42501", message: "permission denied for %[1]v %[2]v"},
	sqlerr.NotOwner:          {state: "42501", message: "must be owner of %[1]v %[2]v"},
	sqlerr.ActionDenied:      {state: "42501", message: "permission denied to %[1]v"},
	sqlerr.UnknownRole:       {state: "42704", message: `role "%[1]v" does not exist`},
	sqlerr.UnknownRoleToSet:  {state: "22023", message: `role "%[1]v" does not exist`},
	sqlerr.RoleExists:        {state: "42710", message: `role "%[1]v" already exists`},
	sqlerr.RoleCannotLogIn:   {state: "28000", message: `role "%[1]v" is not permitted to log in`},
	sqlerr.RoleHasDependents: {state: "2BP01", message: `role "%[1]v" cannot be dropped because some objects depend on it`},
	sqlerr.RoleIsOwn:         {state: "55006", message: "current user cannot be dropped"},
	sqlerr.CircularRoles:     {state: "0LP01", message: `role "%[1]v" is a member of role "%[2]v"`},
	sqlerr.NothingGranted:    {state: "01007", message: `no privileges %[1]v for "%[2]v"`},
	sqlerr.BadPrivilege:      {state: "0LP01", message: "invalid privilege type for %[1]v"},
	sqlerr.UnknownOwnedType:  {state: "42704", message: `type "%[1]v" does not exist`},
}
