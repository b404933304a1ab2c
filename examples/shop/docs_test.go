package shop_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/isola/isola/examples/shop"
	"github.com/isola/isola/isolatest"
)

func TestManualShowsTheseTestsAndTheirOutput(t *testing.T) {
	t.Parallel()
	read := func(path string) string {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	words := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	sources := map[string]string{
		"go":   read("shop_test.go") + read("pgx_test.go"),
		"text": isolatest.Find(t, isolatest.New(t, "postgres", stocked), lastLamp(shop.Shop.FaultyBuy), isolatest.Expect(shop.ErrSoldOut)),
	}
	blocks := regexp.MustCompile("(?s)```(\\w+)(.*?)```").FindAllStringSubmatch(read("../../docs/testing.md"), -1)
	if len(blocks) == 0 {
		t.Fatal("the manual has no examples")
	}
	for _, block := range blocks {
		if !strings.Contains(words(sources[block[1]]), words(block[2])) {
			t.Errorf("this is not from the example:%s", block[2])
		}
	}
}
