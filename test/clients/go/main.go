// Prints what pgx sees on the server that libpq's variables name.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func show(rows pgx.Rows, err error) {
	check(err)
	for rows.Next() {
		fmt.Println(string(must(json.Marshal(must(rows.Values())))))
	}
	check(rows.Err())
}

func main() {
	ctx := context.Background()
	conn := must(pgx.Connect(ctx, ""))
	defer conn.Close(ctx)
	check(conn.Ping(ctx))

	queries := strings.Split(strings.TrimSpace(string(must(os.ReadFile("queries.sql")))), "\n")
	filtered := `select count(distinct user_id), sum(price) from events
		where dt >= $1 and ts < $2 and price > $3 and score < $4 and paid = $5 and country = any($6) and user_id <> $7 limit $8`
	from, until := time.Date(2026, 1, 15, 0, 0, 0, 0, time.UTC), time.Date(2026, 3, 1, 12, 30, 0, 0, time.UTC)
	for _, mode := range []pgx.QueryExecMode{pgx.QueryExecModeCacheStatement, pgx.QueryExecModeDescribeExec, pgx.QueryExecModeExec} {
		for _, sql := range queries {
			show(conn.Query(ctx, sql, mode))
		}
		show(conn.Query(ctx, filtered, mode, from, until, 10.005, 80.5, true, []string{"DE", "US"}, int64(1<<53+1), 10))
	}

	batch := &pgx.Batch{}
	for _, country := range []string{"DE", "FR"} {
		batch.Queue("select count(*) from events where country = $1", country).Query(func(rows pgx.Rows) error {
			show(rows, nil)
			return nil
		})
	}
	tx := must(conn.BeginTx(ctx, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}))
	check(tx.SendBatch(ctx, batch).Close())
	_, err := tx.Exec(ctx, "delete from events")
	var refusal *pgconn.PgError
	fmt.Println(errors.As(err, &refusal), refusal.Code, tx.Commit(ctx))
}
