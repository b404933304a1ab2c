package failure

import "github.com/isola/isola/internal/sqlerr"

var statement = forms{
	sqlerr.NotSupported: {state: "0A000", message: "%[1]v is not supported"},
}
