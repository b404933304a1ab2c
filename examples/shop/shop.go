// Package shop sells items from a PostgreSQL database. It has a way to buy that can sell the last
// item twice and one that cannot, and its tests tell them apart.
package shop

import (
	"context"
	"database/sql"
	_ "embed"
	"errors"

	"github.com/isola/isola"
)

// Schema creates the shop's tables.
//
//go:embed schema.sql
var Schema string

// ErrSoldOut says that there is none of an item left.
var ErrSoldOut = errors.New("sold out")

// A Shop sells what is in its database.
type Shop struct{ DB *sql.DB }

// FaultyBuy looks right, runs in a transaction, and passes every sequential test. But at READ
// COMMITTED, two customers can both read a stock of 1 before either has written 0.
func (s Shop) FaultyBuy(ctx context.Context, item int, customer string) error {
	return isola.RunTx(ctx, s.DB, nil, func(tx *sql.Tx) error {
		var stock int
		if err := tx.QueryRowContext(ctx, "SELECT stock FROM item WHERE id = $1", item).Scan(&stock); err != nil {
			return err
		}
		return sell(ctx, tx, item, stock, customer)
	})
}

// Buy locks the item as it reads it, so a second customer waits and then sees what the first has left.
func (s Shop) Buy(ctx context.Context, item int, customer string) error {
	return isola.RunTx(ctx, s.DB, nil, func(tx *sql.Tx) error {
		var stock int
		if err := tx.QueryRowContext(ctx, "SELECT stock FROM item WHERE id = $1 FOR UPDATE", item).Scan(&stock); err != nil {
			return err
		}
		return sell(ctx, tx, item, stock, customer)
	})
}

func sell(ctx context.Context, tx *sql.Tx, item, stock int, customer string) error {
	if stock == 0 {
		return ErrSoldOut
	}
	if _, err := tx.ExecContext(ctx, "UPDATE item SET stock = $1 WHERE id = $2", stock-1, item); err != nil {
		return err
	}
	_, err := tx.ExecContext(ctx, "INSERT INTO sale (item, customer) VALUES ($1, $2)", item, customer)
	return err
}

// Sold counts the sales of an item.
func (s Shop) Sold(ctx context.Context, item int) (count int, err error) {
	err = s.DB.QueryRowContext(ctx, "SELECT count(*) FROM sale WHERE item = $1", item).Scan(&count)
	return count, err
}
