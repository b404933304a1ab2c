package mariadb_test

import (
	"strings"
	"testing"

	"github.com/isola/isola/integration/harness"
)

func TestClient(t *testing.T) {
	out := at(start(t)).run(t, `
use shop
source testdata/shop.sql
status
DELIMITER //
SELECT 'first'; SELECT CONCAT('sec', 'ond')//
DELIMITER ;
SHOW FULL TABLES;
DESCRIBE purchase;
`, "mariadb")
	for _, want := range []string{
		"Current database:\tshop", "Db     characterset:\tutf8mb4", "Uptime:", "second", "spending\tVIEW", "price\tdecimal(8,2)\tNO\t\t0.00",
	} {
		if !strings.Contains(out, want) {
			t.Errorf("no %q in:\n%s", want, out)
		}
	}
}

// The client completes names only at a terminal, which the script gives it.
func TestClientCompletesNames(t *testing.T) {
	s := start(t)
	at(s).run(t, shopSchema(t), "mariadb", "shop")
	harness.Run(t, "", harness.Python, "testdata/complete.py", s.Host, s.Port)
}

func TestScriptedDrivers(t *testing.T) {
	for name, command := range map[string][]string{
		"mysql2":     {"node", "testdata/mysql2.js"},
		"SQLAlchemy": {harness.Python, "testdata/alchemy.py"},
		"JDBC":       {"java", "-ea", "-cp", "/usr/share/java/mariadb-java-client.jar", "testdata/Jdbc.java"},
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t)
			at(s).run(t, shopSchema(t), "mariadb", "shop")
			equal(t, "output", harness.Run(t, "", command[0], append(command[1:], s.Host, s.Port)...), "ok\n")
		})
	}
}
