package session

import (
	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect"
	"github.com/isola/isola/internal/mvcc"
)

// A Template is an instance's committed rows, definitions, counters, accounts and server variables
// at one moment. It is safe for concurrent use, and outlives the instance.
type Template struct {
	engine  *Engine
	image   *mvcc.Image
	catalog *catalog.Catalog
	globals *dialect.Values
}

// Template returns what is committed now. No schema change may be committing meanwhile.
func (in *Instance) Template() (*Template, error) {
	image, err := in.data.Image()
	if err != nil {
		return nil, err
	}
	return &Template{in.Engine, image, in.keeper.Latest(), in.globals.Load()}, nil
}

// Clone opens an instance in memory that starts as the template. That takes time for each table,
// and none for its rows. The options' engine and directory are not used, and their Globals default
// to the template's.
func (t *Template) Clone(o Options) (*Instance, error) {
	if o.Engine, o.Dir, o.template = t.engine, "", t; o.Globals == nil {
		o.Globals = t.globals
	}
	return Open(o)
}
