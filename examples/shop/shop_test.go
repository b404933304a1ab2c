package shop_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/isola/isola/examples/shop"
	"github.com/isola/isola/isolatest"
)

const lamp = 1

var stocked = isolatest.Schema(shop.Schema, "INSERT INTO item VALUES (1, 'lamp', 1)")

func TestFaultyBuyPassesASequentialTest(t *testing.T) {
	t.Parallel()
	s := shop.Shop{DB: isolatest.New(t, "postgres", stocked)}
	if err := s.FaultyBuy(t.Context(), lamp, "ann"); err != nil {
		t.Fatal(err)
	}
	if err := s.FaultyBuy(t.Context(), lamp, "bob"); !errors.Is(err, shop.ErrSoldOut) {
		t.Fatalf("the second customer got %v", err)
	}
}

// lastLamp has two customers want the last lamp.
func lastLamp(buy func(shop.Shop, context.Context, int, string) error) func(*isolatest.Race) {
	return func(r *isolatest.Race) {
		s, ctx := shop.Shop{DB: r.DB}, r.Context()
		r.Go("ann", func() error { return buy(s, ctx, lamp, "ann") })
		r.Go("bob", func() error { return buy(s, ctx, lamp, "bob") })
		r.Invariant(func() error {
			sold, err := s.Sold(ctx, lamp)
			if err == nil && sold != 1 {
				err = fmt.Errorf("one lamp was sold %d times", sold)
			}
			return err
		})
	}
}

// Put FaultyBuy in place of Buy to see this test fail.
func TestBuySellsTheLastLampOnce(t *testing.T) {
	t.Parallel()
	db := isolatest.New(t, "postgres", stocked)
	isolatest.Explore(t, db, lastLamp(shop.Shop.Buy), isolatest.Expect(shop.ErrSoldOut))
}

func TestFaultyBuyIsCaught(t *testing.T) {
	t.Parallel()
	db := isolatest.New(t, "postgres", stocked)
	failure := isolatest.Find(t, db, lastLamp(shop.Shop.FaultyBuy), isolatest.Expect(shop.ErrSoldOut))
	t.Log(failure)
	for _, want := range []string{"one lamp was sold 2 times", "lost update", "(shop.go:"} {
		if !strings.Contains(failure, want) {
			t.Errorf("the failure lacks %q", want)
		}
	}
}

func TestFaultyBuyIsSafeWhenSerializable(t *testing.T) {
	t.Parallel()
	db := isolatest.New(t, "postgres?transaction_isolation=serializable", stocked)
	isolatest.Explore(t, db, lastLamp(shop.Shop.FaultyBuy), isolatest.Expect(shop.ErrSoldOut))
}
