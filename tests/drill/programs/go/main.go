// With BUG set, the consumer commits its inbox row apart from the effect. On any error a program exits.
package main

import (
	"context"
	"os"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	amqp "github.com/rabbitmq/amqp091-go"
)

var ctx = context.Background()

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

type row struct {
	Position int64
	ID, Note [16]byte
}

func relay(pool *pgxpool.Pool, channel *amqp.Channel) {
	check(channel.Confirm(false))
	for ; ; time.Sleep(100 * time.Millisecond) {
		found := must(pool.Query(ctx, "SELECT position, id, note FROM outbox ORDER BY position LIMIT $1", 10))
		sent := &pgx.Batch{}
		for _, each := range must(pgx.CollectRows(found, pgx.RowToStructByPos[row])) {
			message := amqp.Publishing{Body: append(each.ID[:], each.Note[:]...), DeliveryMode: amqp.Persistent}
			if !must(channel.PublishWithDeferredConfirm("", "billing", false, false, message)).Wait() {
				panic("not confirmed")
			}
			sent.Queue("DELETE FROM outbox WHERE position = $1", each.Position)
		}
		check(pool.SendBatch(ctx, sent).Close())
	}
}

func consume(pool *pgxpool.Pool, channel *amqp.Channel) {
	check(channel.Qos(1, 0, false))
	for delivery := range must(channel.Consume("billing", "", false, false, false, false, nil)) {
		id, note := *(*[16]byte)(delivery.Body), *(*[16]byte)(delivery.Body[16:])
		transaction := must(pool.Begin(ctx))
		remember := transaction.Exec
		if os.Getenv("BUG") != "" {
			remember = pool.Exec
		}
		if must(remember(ctx, "INSERT INTO inbox VALUES ($1) ON CONFLICT DO NOTHING", id)).RowsAffected() == 1 {
			effect := &pgx.Batch{}
			effect.Queue("INSERT INTO invoices VALUES ($1)", note)
			effect.Queue("UPDATE totals SET invoices = invoices + 1")
			check(transaction.SendBatch(ctx, effect).Close())
		}
		check(transaction.Commit(ctx))
		check(delivery.Ack(false))
	}
	panic("the broker has gone")
}

func main() {
	pool := must(pgxpool.New(ctx, os.Getenv("DATABASE_URL")))
	channel := must(must(amqp.Dial(os.Getenv("AMQP_URL"))).Channel())
	must(channel.QueueDeclare("billing", true, false, false, false, nil))
	if os.Args[1] == "relay" {
		relay(pool, channel)
	} else {
		consume(pool, channel)
	}
}
