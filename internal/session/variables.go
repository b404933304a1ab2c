package session

import (
	"cmp"

	"github.com/isola/isola/internal/dialect"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// set checks every assignment before it makes any.
func (s *Session) set(t *ast.Set, values []value.Value, types []value.Type) (err error) {
	variables := make([]*dialect.Variable, len(values))
	for i, a := range t.Assignments {
		if a.Scope != ast.ScopeUser {
			if variables[i], values[i], err = s.checkSetting(a, values[i]); err != nil {
				return err
			}
		}
	}
	for i, a := range t.Assignments {
		switch v := variables[i]; {
		case a.Scope == ast.ScopeUser:
			s.info.UserVariables[a.Name] = dialect.UserVariable{Value: values[i], Type: types[i]}
		case a.Scope == ast.ScopeGlobal:
			s.instance.setGlobal(v, values[i])
		case a.Scope == ast.ScopeDefault && v.Characteristic:
			s.setCurrent(v, values[i])
		default:
			if err := s.setSession(v, values[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Session) withSettings(st *Statement, t *ast.WithSettings, params []value.Value, sink Sink) (r Result, err error) {
	before := s.values.Clone()
	if _, err := s.withOperands(&Statement{tree: &t.Set, database: st.database}, params, nil); err != nil {
		return r, err
	}
	defer s.limitTime()()
	r, err = s.control.dispatch(&Statement{tree: t.Statement, database: st.database}, params, sink)
	for _, a := range t.Assignments {
		v, _ := s.instance.Engine.Dialect.Variable(a.Name) // it has just been set
		err = cmp.Or(err, s.setSession(v, before.Get(v)))
	}
	return r, err
}

func (s *Session) checkSetting(a ast.Setting, to value.Value) (*dialect.Variable, value.Value, error) {
	v, err := s.instance.Engine.Dialect.Variable(a.Name)
	if err != nil {
		return nil, to, err
	}
	global := a.Scope == ast.ScopeGlobal
	if a.Value == nil {
		if to = v.Default; !global {
			to = s.instance.globals.Load().Get(v)
		}
	}
	if to, err = v.Check(a.Name, to, global, false); err == nil && global {
		err = s.requireAny(v.Needs)
	}
	if err == nil && a.Scope == ast.ScopeDefault && v.Characteristic && s.InTransaction() {
		err = sqlerr.InTransaction
	}
	return v, to, err
}

func (in *Instance) setGlobal(v *dialect.Variable, to value.Value) {
	in.mu.Lock()
	defer in.mu.Unlock()
	globals := in.globals.Load().Clone()
	globals.Set(v, to)
	in.globals.Store(globals)
}

// setCurrent changes one characteristic of the next transaction.
func (s *Session) setCurrent(v *dialect.Variable, to value.Value) {
	s.current = applied(s.current, v, to)
}

func applied(c dialect.Characteristics, v *dialect.Variable, to value.Value) dialect.Characteristics {
	next := dialect.Settings{Characteristics: c}
	v.Apply(&next, to)
	return next.Characteristics
}

func (s *Session) setSession(v *dialect.Variable, to value.Value) error {
	before, after := s.values.Settings, s.values.Settings
	if v.Apply != nil {
		v.Apply(&after, to)
	}
	if after.Autocommit && !before.Autocommit {
		if err := s.checkNotGlobal(); err != nil {
			return err
		}
		if err := s.commit(); err != nil {
			return err
		}
	}
	if s.values.Set(v, to); v.Characteristic && !s.InTransaction() {
		s.setCurrent(v, to)
	}
	if after.Mode != before.Mode || after.Statement.SelectLimit != before.Statement.SelectLimit {
		s.forgetPlans()
	}
	return nil
}
