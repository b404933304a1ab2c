package session_test

import (
	"fmt"
	"testing"

	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/session"
)

func TestInformationSchemaRespectsPrivileges(t *testing.T) {
	instance := open(t, session.Options{})
	connect(t, instance).run("CREATE TABLE open (id INT PRIMARY KEY)", "CREATE TABLE secret (id INT PRIMARY KEY CHECK (id > 0))",
		"CREATE DATABASE other", "CREATE USER clerk, boss", "GRANT SELECT ON test.open TO clerk", "GRANT SELECT ON test.secret TO boss")
	s, err := instance.Connect(session.Login{User: "clerk", Hosts: []string{"localhost"}, Database: "test", Verify: func([]byte) bool { return true }})
	must(t, err)
	t.Cleanup(s.Close)
	clerk := &client{Session: s, instance: instance, t: t}
	for _, view := range []string{"tables", "columns", "statistics", "table_constraints", "key_column_usage", "table_privileges"} {
		clerk.expect("SELECT table_name FROM information_schema."+view+" WHERE table_schema <> 'information_schema'", "open")
		clerk.expect("SELECT table_name FROM information_schema."+view+" WHERE table_schema = 'test' AND table_name = 'secret'", "")
	}
	clerk.expect("SELECT * FROM information_schema.check_constraints", "")
	clerk.expect("SHOW DATABASES", "information_schema, test")
	clerk.expect("SHOW TABLE STATUS LIKE 'secret'", "")
	clerk.expect("SHOW CREATE DATABASE other", "error 1044")
	for _, statement := range []string{"SHOW CREATE TABLE secret", "SHOW COLUMNS FROM secret", "SHOW INDEX FROM secret", "ANALYZE TABLE open"} {
		clerk.expect(statement, "error 1142")
	}
}

func BenchmarkInformationSchema(b *testing.B) {
	for _, tables := range []int{10, 1000} {
		instance, err := session.Open(session.Options{Engine: engine.MariaDB})
		if err != nil {
			b.Fatal(err)
		}
		s, err := instance.Connect(session.Login{Owner: true, Hosts: []string{"localhost"}})
		if err != nil {
			b.Fatal(err)
		}
		c := &client{Session: s, instance: instance}
		c.try("CREATE DATABASE test")
		for i := range tables {
			c.try(fmt.Sprintf("CREATE TABLE test.t%d (id INT PRIMARY KEY, a INT DEFAULT 1, b TEXT, c DATE)", i))
		}
		for name, condition := range map[string]string{"one": "table_name = 't7'", "all": "table_name LIKE 't7'"} {
			b.Run(fmt.Sprint(name, "/", tables), func(b *testing.B) {
				for b.Loop() {
					if got := c.try("SELECT COUNT(*) FROM information_schema.columns WHERE table_schema = 'test' AND " + condition); got != "4" {
						b.Fatal(got)
					}
				}
			})
		}
		s.Close()
		_ = instance.Close()
	}
}
