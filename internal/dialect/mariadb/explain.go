package mariadb

import (
	"slices"
	"strings"

	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sql/plan"
)

func accessType(a plan.Access) string {
	switch {
	case a.Merged != nil:
		return "index_merge"
	case a.Hashed && a.Method == plan.WholeTable:
		return "hash_ALL"
	case a.Method == plan.KeyUnique:
		return pick(a.Joined, "eq_ref", "const")
	}
	return map[plan.Method]string{plan.WholeTable: "ALL", plan.WholeIndex: "index", plan.KeyRange: "range", plan.KeyEqual: "ref"}[a.Method]
}

// Explain leaves key_len and rows NULL where it has nothing true to say: the planner uses neither.
func (*front) Explain(accesses []plan.Access) *expr.View {
	l := list("#id", "select_type", "table", "type", "possible_keys", "key", "key_len", "ref", "rows", "Extra")
	accesses = slices.SortedStableFunc(slices.Values(accesses), func(a, b plan.Access) int { return a.Block - b.Block })
	return l.Fill(func(add func(...any)) {
		if len(accesses) == 0 {
			add(1, "SIMPLE", nil, nil, nil, nil, nil, nil, nil, "No tables used")
		}
		for _, a := range accesses {
			kind := pick(accesses[0].Block == accesses[len(accesses)-1].Block, "SIMPLE", pick(a.Nested, "SUBQUERY", "PRIMARY"))
			var key any
			if a.Index != nil {
				key = a.Index.Name
			}
			if a.Merged != nil {
				key = strings.Join(a.Merged, ",")
			}
			notes := slices.DeleteFunc([]string{
				pick(a.Filtered, "Using where", ""), pick(a.Covering, "Using index", ""), pick(a.Sorted, "Using filesort", ""),
				pick(a.Hashed, "Using join buffer (flat, BNLH join)", ""),
			}, func(note string) bool { return note == "" })
			add(a.Block, kind, orNull(a.Alias), accessType(a), orNull(strings.Join(a.Candidates, ",")), key, nil,
				pick[any](a.Method >= plan.KeyEqual && !a.Joined, "const", nil), pick[any](a.Method == plan.KeyUnique, "1", nil), strings.Join(notes, "; "))
		}
	})
}
