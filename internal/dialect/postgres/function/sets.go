package function

import (
	"strings"
	"sync"

	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/dialect/postgres/failure"
	"github.com/isola/isola/internal/jsondoc"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

// setFunctions return rows. Each body gives its site's yield one row at a time.
var setFunctions = sync.OnceValue(func() map[string][]overload {
	all := map[string][]overload{}
	add := func(pattern string, rows func(call) error) {
		register(all, builtin{pattern, func(c call) (value.Value, error) { return value.Null, rows(c) }})
	}
	for _, name := range []string{"json", "jsonb"} {
		add(name+"_array_elements("+name+") same", items(jsondoc.Array))
		add(name+"_array_elements_text("+name+") text", items(jsondoc.Array))
		add(name+"_each("+name+") same", items(jsondoc.Object))
		add(name+"_each_text("+name+") text", items(jsondoc.Object))
		add(name+"_object_keys("+name+") text", func(c call) error {
			n, err := c.container(jsondoc.Object, "list the keys of")
			for i := 0; err == nil && i < len(n.Keys); i++ {
				err = c.yield(value.String(n.Keys[i]))
			}
			return err
		})
	}
	add("generate_subscripts(array,int4) int4", func(c call) (err error) {
		for i := 0; err == nil && c.int(1) == 1 && i < len(c.elements(0)); i++ {
			err = c.yield(value.Int(int64(i + c.lowerBound())))
		}
		return err
	})
	add("regexp_matches(text,text,?text) _text", func(c call) error {
		re, err := c.pattern(c.optional(2).Str())
		if err != nil {
			return err
		}
		for _, m := range c.matches(re, 2) {
			if err := c.yield(datum.Array(groups(c.text(0), m))); err != nil {
				return err
			}
		}
		return nil
	})
	add("regexp_split_to_table(text,text,?text) text", func(c call) error {
		re, err := c.pattern(c.optional(2).Str())
		if err != nil {
			return err
		}
		for _, part := range splitAt(re, c.text(0)) {
			if err := c.yield(part); err != nil {
				return err
			}
		}
		return nil
	})
	add("generate_series(timestamptz,timestamptz,interval) same", momentSeries)
	add("generate_series(timestamp,timestamp,interval) same", momentSeries)
	return all
})

// setOf returns the generator of one of setFunctions, or nil.
func (l *Library) setOf(name string, args []expr.Expr) *expr.Generator {
	o := choose(setFunctions()[name], args, false)
	if o == nil {
		return nil
	}
	columns := []expr.Column{{Type: o.result}}
	if strings.Contains(name, "_each") {
		columns = []expr.Column{{Name: "key", Type: datum.Text}, {Name: "value", Type: o.result}}
	} else if strings.Contains(name, "_elements") {
		columns[0].Name = "value"
	}
	args, at := l.arguments(o, args)
	return &expr.Generator{Columns: columns, Args: args, Rows: func(values []value.Value, yield func(...value.Value) error) error {
		at.yield = yield
		_, err := o.run(call{l, values, at})
		return err
	}}
}

func items(kind jsondoc.Kind) func(call) error {
	return func(c call) error {
		n, err := c.container(kind, "extract elements from")
		for i := 0; err == nil && i < len(n.Items); i++ {
			var v value.Value
			if v, err = part(n.Items[i], c.result); err == nil && kind == jsondoc.Object {
				err = c.yield(value.String(n.Keys[i]), v)
			} else if err == nil {
				err = c.yield(v)
			}
		}
		return err
	}
}

func momentSeries(c call) (err error) {
	at, direction := c.args[0], c.args[2].Int()
	if direction == 0 {
		return failure.New("22023", "step size cannot equal zero")
	}
	for err == nil && (at == c.args[1] || at.Int() < c.args[1].Int() == (direction > 0)) {
		if err = c.yield(at); err == nil {
			at, err = shifting(c.result, 0, 1)(call{c.Library, []value.Value{at, c.args[2]}, c.site})
		}
	}
	return err
}
