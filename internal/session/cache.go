package session

// planCacheBytes bounds the text of the statements in one generation of a plan cache; each is
// counted with planOverhead more.
const (
	planCacheBytes = 64 << 10
	planOverhead   = 256
)

// A planCache keeps a session's recent statements by their text without literals. When the young
// generation is full it becomes the old one, and what was not used meanwhile is dropped.
type planCache struct {
	young, old map[string]*Statement
	size       int
}

func (c *planCache) get(key []byte) *Statement {
	st := c.young[string(key)]
	if st == nil {
		if st = c.old[string(key)]; st != nil {
			c.put(key, st)
		}
	}
	return st
}

func (c *planCache) put(key []byte, st *Statement) {
	if len(key) == 0 {
		return
	}
	if c.young == nil || c.size > planCacheBytes {
		*c = planCache{young: map[string]*Statement{}, old: c.young}
	}
	c.young[string(key)], c.size = st, c.size+len(key)+planOverhead
}

// forgetPlans makes every statement parse, if it is text, and bind afresh.
func (s *Session) forgetPlans() {
	s.plans = planCache{}
	s.epoch++
}
