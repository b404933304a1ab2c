package mariadb_test

import (
	"os"
	"testing"

	"github.com/isola/isola/integration/harness"
)

func TestIsolaDumpSurvivesRoundTrip(t *testing.T) {
	awkward, err := os.ReadFile("testdata/awkward.sql")
	harness.Must(t, err)
	peer := startReal(t)
	peer.run(t, "CREATE DATABASE shop; USE shop;"+shopSchema(t)+string(awkward), "mariadb")
	original := peer.dump(t)
	serve := func(script string) (dir string) {
		s, dir := harness.StartDurable(t, "mariadb")
		append(at(s), "--password="+harness.Password).run(t, script, "mariadb")
		return dir
	}
	const odd = "`it's\\q */ ``;`"
	dir := serve(original + "CREATE DATABASE " + odd + "; CREATE TABLE " + odd + ".t (f FLOAT); INSERT INTO " + odd + ".t VALUES (1.2345678)")

	peer.run(t, "DROP DATABASE shop; CREATE DATABASE shop", "mariadb")
	peer.run(t, harness.Run(t, "", harness.Binary(), "dump", dir, "--database", "shop"), "mariadb", "shop")
	sameLines(t, "one database", peer.dump(t), original)

	again := serve(harness.Run(t, "", harness.Binary(), "dump", dir)) // Isola loads its own dump too
	peer.run(t, "DROP DATABASE shop", "mariadb")
	peer.run(t, harness.Run(t, "", harness.Binary(), "dump", again), "mariadb")
	sameLines(t, "all databases", peer.dump(t), original)
	equal(t, "a FLOAT's digits", peer.run(t, "SELECT f + 0e0 FROM "+odd+".t", "mariadb", "--skip-column-names"), "1.2345677614212036\n")
}
