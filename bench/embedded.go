package main

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/isola/isola/bench/internal/timing"
)

func (s *settings) buildEmbedded(ctx context.Context, _, dir string) ([]*contender, error) {
	root, err := output(ctx, "go", "list", "-m", "-f", "{{.Dir}}", module)
	if err != nil {
		return nil, err
	}
	_, err = output(ctx, "go", "build", "-C", filepath.Join(strings.TrimSpace(root), "bench", "embedded"), "-o", filepath.Join(s.dir, "embedded"))
	return []*contender{{name: "Isola", dir: dir}, {name: "mattn", dir: dir}, {name: "modernc", dir: dir}}, err
}

func (s *settings) embeddedTable() []load {
	embedded := func(name, script string, goroutines int, target float64) load {
		return load{name: name, target: target, turn: func(ctx context.Context, c *contender) (result timing.Result, _ error) {
			report, err := output(ctx, filepath.Join(s.dir, "embedded"), "-driver", c.name, "-data", filepath.Join(c.dir, c.name),
				"-load", script, "-clients", fmt.Sprint(goroutines), "-time", (s.turn / 3).String())
			if err == nil {
				err = json.Unmarshal([]byte(report), &result)
			}
			return result, err
		}}
	}
	return []load{
		embedded("point read, 1 goroutine", "point", 1, 2),
		embedded("point read, 16 goroutines", "point", clients, 2),
		embedded("100-row range, 16 goroutines", "range", clients, 2),
		embedded("transfer, 16 goroutines", "transfer", clients, 4),
		embedded("transfer, 1 goroutine", "transfer", 1, 1),
	}
}
