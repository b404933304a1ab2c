package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
)

// A shop is the wide list's data: orders, with a tenth as many customers and a hundredth as many
// products. A code repeats its row's id without an index.
type shop struct {
	rows   int
	orders func() []string // each row's values, as SQL
}

const orderColumns = " (id INT PRIMARY KEY, customer INT NOT NULL, product INT NOT NULL, amount INT NOT NULL, status INT NOT NULL, note VARCHAR(40) NOT NULL)"

func newShop(rows int) shop {
	return shop{rows, sync.OnceValue(func() []string {
		random := rand.New(rand.NewPCG(1, 2))
		return generate(rows, func(id int) string {
			return fmt.Sprintf("%d,%d,%d,%d,%d,'note %016x'", id, random.IntN(rows/10), random.IntN(rows/100), random.IntN(10_000), random.IntN(10), random.Uint64())
		})
	})}
}

func generate(n int, item func(i int) string) []string {
	all := make([]string, n)
	for i := range all {
		all[i] = item(i)
	}
	return all
}

// inserts returns statements of a thousand rows each.
func inserts(table string, rows []string) (statements []string) {
	for chunk := range slices.Chunk(rows, 1000) {
		statements = append(statements, "INSERT INTO "+table+" VALUES ("+strings.Join(chunk, "),(")+")")
	}
	return statements
}

func (s shop) fill(ctx context.Context, c *contender) error {
	// The peers' planners need statistics, which Isola does not keep.
	analyze := map[string][]string{"MariaDB": {"ANALYZE TABLE orders, customers, products"}, "PostgreSQL": {"VACUUM ANALYZE"}}[c.name]
	return execute(ctx, c.db, slices.Concat([]string{
		"DROP TABLE IF EXISTS orders, customers, products, copied",
		"CREATE TABLE orders" + orderColumns,
		"CREATE TABLE customers (id INT PRIMARY KEY, code INT NOT NULL, region INT NOT NULL, name VARCHAR(40) NOT NULL)",
		"CREATE TABLE products (id INT PRIMARY KEY, code INT NOT NULL, category INT NOT NULL)",
	},
		inserts("orders", s.orders()),
		inserts("customers", generate(s.rows/10, func(id int) string { return fmt.Sprintf("%d,%[1]d,%d,'customer %[1]d'", id, id%50) })),
		inserts("products", generate(s.rows/100, func(id int) string { return fmt.Sprintf("%d,%[1]d,%d", id, id%10) })),
		[]string{"CREATE INDEX by_customer ON orders (customer)"}, analyze)...)
}

// queries returns names and statements. Those without an index keep few enough rows for MariaDB's
// nested loops to finish.
func (s shop) queries(engine string) [][2]string {
	// Left to choose, MariaDB joins three unindexed tables in an order that takes it minutes.
	inOrder := map[string]string{"mariadb": "STRAIGHT_JOIN "}[engine]
	list := strings.Join(generate(500, func(i int) string { return fmt.Sprint(i * 7919 % s.rows) }), ",")
	ranges := strings.Join(generate(10, func(i int) string { return fmt.Sprintf("customer BETWEEN %d AND %d", i*s.rows/100, i*s.rows/100+9) }), " OR ")
	few := fmt.Sprint(" AND o.amount < ", 5_000_000/s.rows)
	return [][2]string{
		{"full scan with a filter", "SELECT COUNT(*), SUM(amount) FROM orders WHERE amount < 5000 AND note LIKE '%ab%'"},
		{"GROUP BY, 10 groups", "SELECT status, COUNT(*), SUM(amount) FROM orders GROUP BY status ORDER BY status"},
		{"GROUP BY, many groups", "SELECT product, SUM(amount) AS total FROM orders GROUP BY product ORDER BY total DESC, product LIMIT 10"},
		{"ORDER BY … LIMIT, indexed", "SELECT customer FROM orders ORDER BY customer DESC LIMIT 100"},
		{"ORDER BY … LIMIT, no index", "SELECT id, amount, note FROM orders ORDER BY amount DESC, id LIMIT 100"},
		{"join of two, indexed", "SELECT COUNT(*), SUM(o.amount) FROM orders o JOIN customers c ON c.id = o.customer WHERE c.region = 7"},
		{"join of two, no index", "SELECT COUNT(*), SUM(o.amount) FROM orders o JOIN products p ON p.code = o.product WHERE p.category = 3" + few},
		{"join of three, indexed", "SELECT p.category, SUM(o.amount) FROM orders o JOIN customers c ON c.id = o.customer JOIN products p ON p.id = o.product " +
			"WHERE c.region = 7 GROUP BY p.category ORDER BY p.category"},
		{"join of three, no index", "SELECT " + inOrder + "COUNT(*), SUM(o.amount) FROM orders o JOIN products p ON p.code = o.product " +
			"JOIN customers c ON c.code = o.amount WHERE p.category = 3 AND c.region < 5" + few},
		{"IN list of 500", "SELECT COUNT(*), SUM(amount) FROM orders WHERE id IN (" + list + ")"},
		{"OR of 10 ranges", "SELECT COUNT(*), SUM(amount) FROM orders WHERE " + ranges},
	}
}
