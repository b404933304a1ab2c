package isola_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log"
	"net"

	"github.com/isola/isola"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func ExampleRunTx() {
	ctx := context.Background()
	db, err := sql.Open("isola", "mem:shop")
	check(err)
	defer func() { check(db.Close()) }()
	_, err = db.ExecContext(ctx, "CREATE TABLE item (id INT PRIMARY KEY, stock INT); INSERT INTO item VALUES (1, 10)")
	check(err)

	check(isola.RunTx(ctx, db, nil, func(tx *sql.Tx) error {
		var stock int
		if err := tx.QueryRowContext(ctx, "SELECT stock FROM item WHERE id = ?", 1).Scan(&stock); err != nil {
			return err
		}
		fmt.Println("read", stock)
		if stock == 10 { // someone else sells one meanwhile
			_, err := db.ExecContext(ctx, "UPDATE item SET stock = 9 WHERE id = 1")
			check(err)
		}
		_, err := tx.ExecContext(ctx, "UPDATE item SET stock = ? WHERE id = ?", stock-1, 1)
		return err
	}))
	// Output:
	// read 10
	// read 9
}

func ExampleError() {
	db, err := sql.Open("isola", "mem:")
	check(err)
	defer func() { check(db.Close()) }()

	_, err = db.ExecContext(context.Background(), "SELECT * FROM missing")
	if e, ok := errors.AsType[*isola.Error](err); ok {
		fmt.Println(e.Code(), e.SQLState(), e.Message)
	}
	// Output: 1146 42S02 Table 'test.missing' doesn't exist
}

func ExampleServe() {
	ctx, stop := context.WithCancel(context.Background())
	db, err := sql.Open("isola", "mem:?engine=postgres")
	check(err)
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	check(err)
	served := make(chan error)
	go func() { served <- isola.Serve(ctx, db, listener, "secret") }()

	client, err := sql.Open("pgx", "postgres://postgres:secret@"+listener.Addr().String()+"/postgres")
	check(err)
	var level string
	check(client.QueryRowContext(ctx, "SHOW transaction_isolation").Scan(&level))
	fmt.Println(level)

	check(client.Close())
	stop()
	check(errors.Join(<-served, db.Close()))
	// Output: read committed
}
