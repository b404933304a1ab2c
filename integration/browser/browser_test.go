// Package browser tests the lab and the dashboard in headless Chromium.
package browser

import (
	"os/exec"
	"testing"

	"github.com/isola/isola/integration/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

func TestPages(t *testing.T) {
	chromium, err := exec.LookPath("chromium")
	harness.Must(t, err)
	t.Setenv("CHROMIUM", chromium)
	t.Setenv("ISOLA_BINARY", harness.Binary())
	t.Log(harness.Run(t, "", "node", "--test", "pages.test.mjs"))
}
