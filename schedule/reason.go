package schedule

import (
	"fmt"
	"slices"
	"strings"
)

// A cite is a step as an argument of explain, which prints it as "r1(X) at step 1".
type cite int32

// explain words a finding. The steps that it cites become the witness, in ascending order.
func (s *Schedule) explain(v Verdict, format string, args ...any) Finding {
	f := Finding{Verdict: v}
	for i, arg := range args {
		if step, ok := arg.(cite); ok {
			f.Steps = append(f.Steps, int(step))
			args[i] = fmt.Sprintf("%v at step %d", s.Op(int(step)), step+1)
		}
	}
	slices.Sort(f.Steps)
	f.Reason = fmt.Sprintf(format, args...)
	return f
}

// who returns the number of the transaction that takes a step.
func (s *Schedule) who(step int32) Txn { return s.txnAt(step).number }

// what returns the name of the item at a step.
func (s *Schedule) what(step int32) string { return s.items[s.ops[step].item] }

// list joins words, leaving out the middle of a list too long to read.
func list[T any](all []T, separator string, word func(T) string) string {
	const most = 12
	var words []string
	for _, v := range all[:min(len(all), most)] {
		words = append(words, word(v))
	}
	if len(all) > most {
		words = append(words[:most-2], fmt.Sprintf("(%d more)", len(all)-most+1), word(all[len(all)-1]))
	}
	return strings.Join(words, separator)
}

func cycleText(cycle []Txn) string {
	return list(cycle, " → ", Txn.String) + " → " + cycle[0].String()
}
