package embedded

import (
	"database/sql/driver"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/isola/isola/internal/session"
	"github.com/isola/isola/internal/value"
)

// CheckNamedValue leaves every argument for bind, which knows what its placeholder wants.
func (*conn) CheckNamedValue(*driver.NamedValue) error { return nil }

// bind puts a statement's arguments in c.params.
func (c *conn) bind(st *session.Statement, args []driver.NamedValue) error {
	if len(args) != st.Params && st.Names == nil {
		return fmt.Errorf("isola: the statement takes %d arguments, not %d", st.Params, len(args))
	}
	c.params = slices.Grow(c.params[:0], st.Params)[:st.Params]
	for i := range c.params {
		arg, err := argumentFor(st, i, args)
		if err != nil {
			return err
		}
		if arg, err = simplify(arg); err != nil {
			return fmt.Errorf("isola: argument %d: %w", i+1, err)
		}
		var wanted *value.Type
		if st.Types != nil {
			wanted = &st.Types[i]
		}
		if arg == nil {
			c.params[i] = value.Null
		} else if c.params[i], err = c.manner.argument(arg, wanted, c.zone()); err != nil {
			c.session.Fail(err)
			return c.failure(err)
		}
	}
	if len(args) > st.Params {
		return fmt.Errorf("isola: the statement takes %d arguments, not %d", st.Params, len(args))
	}
	return nil
}

// argumentFor returns the argument with a placeholder's name, or else the one in its position.
func argumentFor(st *session.Statement, i int, args []driver.NamedValue) (any, error) {
	if i < len(st.Names) && st.Names[i] != "" {
		if j := slices.IndexFunc(args, func(a driver.NamedValue) bool { return a.Name == st.Names[i] }); j >= 0 {
			return args[j].Value, nil
		}
	}
	switch {
	case i >= len(args):
		return nil, fmt.Errorf("isola: placeholder %d has no argument", i+1)
	case args[i].Name != "":
		return nil, fmt.Errorf("isola: placeholder %d is not named %s, and has no other argument", i+1, args[i].Name)
	}
	return args[i].Value, nil
}

func (c *conn) zone() *time.Location { return c.session.Settings().Statement.Zone }

// simplify returns an argument as a driver.Value, an int, a uint64, a time.Duration or a []any of those.
func simplify(arg any) (any, error) {
	switch arg := arg.(type) {
	case []byte:
		if arg == nil {
			return nil, nil
		}
	case driver.Valuer:
		if v := reflect.ValueOf(arg); v.Kind() == reflect.Pointer && v.IsNil() {
			return driver.DefaultParameterConverter.ConvertValue(arg)
		}
		given, err := arg.Value()
		if err != nil {
			return nil, err
		}
		if _, again := given.(driver.Valuer); again {
			return nil, fmt.Errorf("the Value of a %T is a %T, which is no plain value", arg, given)
		}
		return simplify(given)
	case nil, int, int64, uint64, float64, bool, string, time.Time, time.Duration:
	default:
		return simplifyByKind(reflect.ValueOf(arg))
	}
	return arg, nil
}

func simplifyByKind(v reflect.Value) (_ any, err error) {
	switch kind := v.Kind(); {
	case (kind == reflect.Pointer || kind == reflect.Slice) && v.IsNil():
		return nil, nil
	case kind == reflect.Pointer:
		return simplify(v.Elem().Interface())
	case v.CanUint():
		return v.Uint(), nil
	case kind == reflect.Slice && v.Type().Elem().Kind() != reflect.Uint8:
		elements := make([]any, v.Len())
		for i := 0; i < len(elements) && err == nil; i++ {
			elements[i], err = simplify(v.Index(i).Interface())
		}
		return elements, err
	}
	return driver.DefaultParameterConverter.ConvertValue(v.Interface())
}
