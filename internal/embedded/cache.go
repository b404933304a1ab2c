package embedded

// cacheBytes bounds the text in one generation of a statement cache; each statement is counted
// with statementOverhead more.
const (
	cacheBytes        = 128 << 10
	statementOverhead = 512
)

// A statementCache keeps a connection's recent statements by their text. When the young generation
// is full it becomes the old one, and what was not used meanwhile is released.
type statementCache struct {
	young, old map[string]*statement
	size       int
}

func (c *conn) cached(text string) *statement {
	cache := &c.statements
	st := cache.young[text]
	if st != nil {
		return st
	}
	if st = cache.old[text]; st == nil {
		st = &statement{conn: c, text: text}
	}
	delete(cache.old, text)
	if cache.young == nil || cache.size > cacheBytes {
		for _, unused := range cache.old {
			_ = unused.Close() // it cannot fail
		}
		*cache = statementCache{young: map[string]*statement{}, old: cache.young}
	}
	cache.young[text], cache.size = st, cache.size+len(text)+statementOverhead
	return st
}
