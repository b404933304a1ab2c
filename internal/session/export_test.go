package session

import "github.com/isola/isola/internal/mvcc"

func (in *Instance) Data() *mvcc.DB { return in.data }
