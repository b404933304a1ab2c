package schedulefmt

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/isola/isola/schedule"
)

type jsonWitness struct {
	Reason     string       `json:"reason"`
	Steps      []int        `json:"steps,omitempty"`
	Orders     [][]string   `json:"orders,omitempty"`
	MoreOrders bool         `json:"more_orders,omitempty"`
	Cycle      []string     `json:"cycle,omitempty"`
	Shortest   bool         `json:"shortest,omitempty"`
	Placement  []string     `json:"placement,omitempty"`
	WaitFor    *jsonWaitFor `json:"wait_for,omitempty"`
}

type jsonWaitFor struct {
	Cycle []string   `json:"cycle"`
	Waits []jsonWait `json:"waits"`
}

type jsonWait struct {
	Waiter  string `json:"waiter"`
	Holder  string `json:"holder"`
	Step    int    `json:"step"`
	HeldFor int    `json:"held_for"`
}

var jsonVerdicts = map[schedule.Verdict]string{schedule.Yes: "true", schedule.No: "false", schedule.Undecided: "null"}

// writeJSON puts each field, witness and edge on a line of its own.
func (a Analysis) writeJSON(w io.Writer) error {
	out := bufio.NewWriterSize(w, 64<<10) // it keeps the first error for Flush
	printf := func(format string, args ...any) { _, _ = fmt.Fprintf(out, format, args...) }
	value := func(v any) {
		encoded, _ := json.Marshal(v) // strings, numbers and lists cannot fail
		_, _ = out.Write(encoded)
	}
	answers := slices.Concat(a.classes(), a.protocols(), a.anomalies())
	printf("{\n")
	for _, q := range answers {
		printf("  %q: %s,\n", q.key, jsonVerdicts[q.Verdict])
	}
	printf(`  "witnesses": {`)
	separator := "\n"
	for _, q := range answers {
		if q.Reason != "" {
			printf("%s    %q: ", separator, q.key)
			value(a.witness(q))
			separator = ",\n"
		}
	}
	printf("\n  },\n  \"transactions\": ")
	value(map[string][]string{"committed": names(a.Committed), "aborted": names(a.Aborted), "running": names(a.Running)})
	p := a.Precedence
	printf(",\n  \"operations\": %d,\n  \"conflicts\": %d,\n  \"all_conflicts_listed\": %t,\n  \"edges_reduced\": %t,\n  \"edges\": [",
		a.Len(), p.Conflicts, p.AllConflicts, p.Reduced)
	var line []byte
	for i, e := range p.Edges {
		if line = line[:0]; i > 0 {
			line = append(line, ',')
		}
		line = a.appendEdge(append(line, "\n    "...), e)
		_, _ = out.Write(line)
	}
	printf("\n  ]\n}\n")
	return out.Flush()
}

func (a Analysis) witness(q answer) jsonWitness {
	w := jsonWitness{Reason: q.Reason, Steps: mapped(q.Steps, func(step int) int { return step + 1 })}
	if s := q.serializability; s != nil {
		w.Orders, w.MoreOrders, w.Cycle, w.Shortest = mapped(s.Orders, names), s.MoreOrders, names(s.Cycle), s.Shortest
	}
	if l := q.locking; l != nil {
		w.Placement = a.withLocks(l.Placement)
		if d := l.Deadlock; d != nil {
			w.WaitFor = &jsonWaitFor{names(d.Cycle), mapped(d.Waits, func(w schedule.Wait) jsonWait {
				return jsonWait{w.Waiter.String(), w.Holder.String(), w.Step + 1, w.HeldFor + 1}
			})}
		}
	}
	return w
}

// appendEdge does without encoding/json, which would take longer over a million edges than the
// whole analysis does.
func (a Analysis) appendEdge(b []byte, e schedule.Edge) []byte {
	b = strconv.AppendInt(append(b, `{"from":"T`...), int64(e.From), 10)
	b = strconv.AppendInt(append(b, `","to":"T`...), int64(e.To), 10)
	b = append(b, `","conflicts":[`...)
	for i, c := range e.Conflicts {
		if i > 0 {
			b = append(b, ',')
		}
		b = appendOp(append(b, `{"ops":[`...), a.Op(c.First))
		b = appendOp(append(b, ','), a.Op(c.Second))
		b = strconv.AppendInt(append(b, `],"steps":[`...), int64(c.First+1), 10)
		b = strconv.AppendInt(append(b, ','), int64(c.Second+1), 10)
		b = append(b, "]}"...)
	}
	return append(b, "]}"...)
}

// appendOp relies on the parser: an item's name is valid UTF-8, and has no control characters.
func appendOp(b []byte, o schedule.Op) []byte {
	b = append(strconv.AppendInt(append(b, '"', byte(o.Kind)), int64(o.Txn), 10), '(')
	for _, c := range []byte(o.Item) {
		if c == '"' || c == '\\' {
			b = append(b, '\\')
		}
		b = append(b, c)
	}
	return append(b, `)"`...)
}
