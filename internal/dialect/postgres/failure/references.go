package failure

import "github.com/isola/isola/internal/sqlerr"

var references = forms{
	sqlerr.KeyExists: {
		state: "23505", message: `duplicate key value violates unique constraint "%[1]v"`,
		detail: "Key %[3]v already exists.", table: "%[2]v", constraint: "%[1]v",
	},
	sqlerr.KeyNotPresent: {
		state: "23503", message: `insert or update on table "%[2]v" violates foreign key constraint "%[1]v"`,
		detail: `Key %[4]v is not present in table "%[3]v".`, table: "%[2]v", constraint: "%[1]v",
	},
	sqlerr.KeyStillReferenced: {
		state: "23503", message: `update or delete on table "%[3]v" violates foreign key constraint "%[1]v" on table "%[2]v"`,
		detail: `Key %[4]v is still referenced from table "%[2]v".`, table: "%[2]v", constraint: "%[1]v",
	},
	sqlerr.KeyRestricted: {
		state: "23001", message: `update or delete on table "%[3]v" violates RESTRICT setting of foreign key constraint "%[1]v" on table "%[2]v"`,
		detail: `Key %[4]v is referenced from table "%[2]v".`, table: "%[2]v", constraint: "%[1]v",
	},
}
