package main

import (
	"fmt"
	"html"
	"math"
	"slices"
	"strings"
)

// figure keeps three digits of a small number.
func figure(x float64) string {
	if x < 100 {
		return fmt.Sprintf("%.3g", x)
	}
	digits := fmt.Sprintf("%.0f", x)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

func markdown(rows [][]string) string {
	if len(rows) == 1 {
		return ""
	}
	var text strings.Builder
	for _, row := range slices.Insert(rows, 1, slices.Repeat([]string{"---"}, len(rows[0]))) {
		text.WriteString("| " + strings.Join(row, " | ") + " |\n")
	}
	return text.String() + "\n"
}

func ofMainTable(outcomes []outcome) []outcome {
	return slices.DeleteFunc(slices.Clone(outcomes), func(o outcome) bool { return o.rows != 0 })
}

func mainTable(outcomes []outcome) string {
	rows := [][]string{{"load", "peer", "Isola /s", "peer /s", "ratio", "range", "target", "p99 ms, Isola / peer", "memory MB, Isola / peer"}}
	for _, o := range ofMainTable(outcomes) {
		memory := ""
		if o.isola.memory > 0 {
			memory = figure(o.isola.memory) + " / " + figure(o.peer.memory)
		}
		rows = append(rows, []string{
			o.name, o.peer.name, figure(median(o.isola.rates)), figure(median(o.peer.rates)), fmt.Sprintf("**%.2fx**", o.ratio()),
			fmt.Sprintf("%.2f–%.2f", slices.Min(o.ratios()), slices.Max(o.ratios())), fmt.Sprint(o.target, "x"),
			figure(median(o.isola.latencies)) + " / " + figure(median(o.peer.latencies)), memory,
		})
	}
	return markdown(rows)
}

// wideTable has a column for each peer and size. Losses are bold.
func wideTable(outcomes []outcome) string {
	rows := [][]string{{"load"}}
	cells := map[[2]string]string{}
	for _, o := range outcomes {
		if o.rows == 0 {
			continue
		}
		column, cell := o.peer.name+", "+figure(float64(o.rows))+" rows", figure(o.ratio())+"x"
		if o.ratio() < 1 {
			cell = "**" + cell + "**"
		}
		if cells[[2]string{o.name, column}] = cell; !slices.Contains(rows[0], column) {
			rows[0] = append(rows[0], column)
		}
		if !slices.ContainsFunc(rows, func(row []string) bool { return row[0] == o.name }) {
			rows = append(rows, []string{o.name})
		}
	}
	for i := 1; i < len(rows); i++ {
		for _, column := range rows[0][1:] {
			rows[i] = append(rows[i], cells[[2]string{rows[i][0], column}])
		}
	}
	return markdown(rows)
}

// chart draws the main table's ratios. It brings its own background, so it suits any page.
func chart(outcomes []outcome) string {
	const width, left, right, step, longest = 760, 230.0, 690.0, 24, 6.0
	headings := map[string]string{"mariadb": "sysbench, against MariaDB", "postgres": "pgbench, against PostgreSQL", "embedded": "embedded, against SQLite"}
	outcomes = ofMainTable(outcomes)
	scale := 2.0
	for _, o := range outcomes {
		scale = max(scale, o.target, min(math.Ceil(o.ratio()), longest))
	}
	x := func(ratio float64) float64 { return left + (right-left)*min(ratio, scale)/scale }
	var body strings.Builder
	y, venue := 40, ""
	for _, o := range outcomes {
		if o.venue != venue {
			y, venue = y+step+6, o.venue
			fmt.Fprintf(&body, `<text x="16" y="%d" font-weight="600">%s</text>`+"\n", y, headings[venue])
		}
		y += step
		fmt.Fprintf(&body, `<text x="%g" y="%d" text-anchor="end">%s</text>`, left-10, y, html.EscapeString(o.name))
		fmt.Fprintf(&body, `<rect class="bar" x="%g" y="%d" width="%.1f" height="16" rx="2"/>`, left, y-13, x(o.ratio())-left)
		fmt.Fprintf(&body, `<path class="target" d="M%.1f %dv20"/>`, x(o.target), y-15)
		fmt.Fprintf(&body, `<text x="%d" y="%d" text-anchor="end" font-weight="600">%.2fx</text>`+"\n", width-16, y, o.ratio())
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" width="%[1]d" role="img" font-family="system-ui, sans-serif" font-size="13">
<title>Isola's throughput as a multiple of its peer's</title>
<style>
.page{fill:#fff} text{fill:#1f2328} .bar{fill:#54aeff} .target{stroke:#bc4c00;stroke-width:3} .peer{stroke:#1f2328;stroke-dasharray:3 3}
@media (prefers-color-scheme:dark){.page{fill:#0d1117} text{fill:#e6edf3} .bar{fill:#1f6feb} .target{stroke:#ffa657} .peer{stroke:#e6edf3}}
</style>
<rect class="page" width="100%%" height="100%%" rx="6"/>
<text x="16" y="28" font-size="15" font-weight="600">Isola's throughput as a multiple of its peer's</text>
<path class="target" d="M600 14v20"/><text x="610" y="28">target</text><text x="744" y="28" text-anchor="end" font-weight="600">measured</text>
%[3]s<path class="peer" d="M%.1[4]f 58V%[5]d"/><text x="%.1[4]f" y="%[6]d" text-anchor="middle">the peer, 1x</text>
</svg>
`, width, y+42, body.String(), x(1), y+12, y+28)
}
