package session

import (
	"slices"

	"github.com/isola/isola/internal/dialect"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// Show returns a variable as it holds now.
func (s *Session) Show(name string) (value.Value, error) {
	switch v, err := s.instance.Engine.Dialect.Variable(name); {
	case err != nil:
		return value.Value{}, err
	case v.OfTransaction:
		return v.Read(s.current), nil
	case v.Compute != nil:
		return v.Compute(host{s}), nil
	case s.values.Get(v).IsNull():
		return s.block.defaults.Get(v), nil
	default:
		return s.values.Get(v), nil
	}
}

// VariablesVersion moves whenever a variable may have changed.
func (s *Session) VariablesVersion() uint64 { return s.variablesVersion }

// configure makes a login's settings the session's defaults.
func (s *Session) configure(settings [][2]string) error {
	for _, setting := range settings {
		v, err := s.instance.Engine.Dialect.Variable(setting[0])
		if err != nil {
			return err
		}
		to, err := v.Check(setting[0], v.FromText(setting[1]), false, false)
		if err != nil {
			return err
		}
		if !v.OfTransaction {
			s.defaults = with(s.defaults, v, to)
		}
	}
	s.adopt(s.defaults.Clone())
	s.resetCharacteristics()
	return s.checkRole(s.values.Role)
}

// with returns values with one changed. A block never changes any in place, so a shallow copy keeps them.
func with(values *dialect.Values, v *dialect.Variable, to value.Value) *dialect.Values {
	values = values.Clone()
	values.Set(v, to)
	return values
}

// adopt puts values into effect, unless they are nil.
func (s *Session) adopt(values *dialect.Values) {
	if values == nil {
		return
	}
	if values.Mode != s.values.Mode || values.Role != s.values.Role || !slices.Equal(values.SearchPath, s.values.SearchPath) {
		s.forgetPlans()
	}
	*s.values = *values
	s.variablesVersion++
}

// change puts values into effect, in a way that a rollback undoes.
func (b *block) change(values *dialect.Values) {
	if b.undone == nil {
		b.undone = new(*b.values)
	}
	b.adopt(values)
}

func (b *block) setVariables(t *ast.Set) error {
	for i, a := range t.Assignments {
		if i == 0 && a.Scope == ast.ScopeLocal {
			b.warnIfLone("SET LOCAL")
		} else if i == 0 && a.Scope == ast.ScopeDefault {
			b.warnIfLone("SET TRANSACTION")
		}
		var to value.Value
		if literal, ok := a.Value.(*ast.Literal); ok {
			to = literal.Value
		} else if a.Value != nil {
			return sqlerr.NotSupported.New("an expression in SET")
		}
		if err := b.assign(a.Name, to, a.Scope == ast.ScopeLocal); err != nil {
			return err
		}
	}
	return nil
}

// assign sets a variable, to its default if the value is NULL.
func (b *block) assign(name string, to value.Value, local bool) error {
	v, err := b.instance.Engine.Dialect.Variable(name)
	switch {
	case err != nil:
		return err
	case !to.IsNull():
		if to, err = v.Check(name, to, false, false); err != nil {
			return err
		}
	case v.OfTransaction:
		return sqlerr.CannotReset.New(name)
	case v.Parse == nil:
		return sqlerr.VariableReadOnly.New(name)
	default:
		to = b.defaults.Get(v)
	}
	if v.OfTransaction {
		// DEFERRABLE can come too late even if it changes nothing. It is the variable that makes these two agree.
		next, flipped := b.current, b.current
		flipped.Deferrable = !flipped.Deferrable
		next, flipped = applied(next, v, to), applied(flipped, v, to)
		return b.characterize(next, next == flipped)
	}
	if b.defaults.Get(v).IsNull() { // a made-up variable exists from now on, even if this is undone
		b.defaults = with(b.defaults, v, value.String(""))
	}
	changed := with(b.values, v, to)
	if changed.Role != b.values.Role {
		if err := b.checkRole(changed.Role); err != nil {
			return err
		}
	}
	if local && b.lasting == nil {
		b.lasting = new(*b.values)
	} else if !local && b.lasting != nil {
		b.lasting = with(b.lasting, v, to)
	}
	b.change(changed)
	return nil
}

func (b *block) reset(t *ast.Reset, command string) error {
	variables := func() {
		b.lasting = nil
		b.change(b.defaults)
	}
	if !t.Everything {
		variables()
		return nil
	}
	return b.alone(command, func() error {
		variables()
		b.unlockNames()
		b.dropTemporary()
		b.forgetSequences()
		clear(b.cursors)
		return b.deallocate("")
	})
}
