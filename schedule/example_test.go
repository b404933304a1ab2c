package schedule_test

import (
	"fmt"

	"github.com/isola/isola/schedule"
)

func Example() {
	s, err := schedule.Parse("r1(X), r2(X), w1(X), w2(X)")
	if err != nil {
		fmt.Println(err)
		return
	}
	r := s.Analyze()
	fmt.Println("conflict-serializable:", r.ConflictSerializable.Verdict, r.ConflictSerializable.Cycle)
	for _, e := range r.Precedence.Edges {
		c := e.Conflicts[0]
		fmt.Println(e.From, "precedes", e.To, "by", s.Op(c.First), s.Op(c.Second))
	}
	fmt.Println(r.LostUpdate.Reason)
	// Output:
	// conflict-serializable: no [T1 T2]
	// T1 precedes T2 by r1(X) w2(X)
	// T2 precedes T1 by r2(X) w1(X)
	// w2(X) at step 4 overwrites w1(X) at step 3, which came after r2(X) at step 2
}

func ExampleSyntaxError() {
	_, err := schedule.Parse("r1(X) c1 w1(X)")
	fmt.Println(err)
	// Output:
	// line 1, column 10: T1 has already ended, with c1 at step 2
	//   r1(X) c1 w1(X)
	//            ^
}
