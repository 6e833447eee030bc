// The consumer of ../../drivers/drill.toml, on pgx.
package main

import (
	"context"
	"os"
	"strings"

	"github.com/jackc/pgx/v5"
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

func transact(database *pgx.Conn, statements []string, message string) error {
	if os.Getenv("MODE") == "pipeline" {
		// A batch is a transaction by itself.
		batch := &pgx.Batch{}
		for _, each := range statements {
			batch.Queue(each, message)
		}
		return database.SendBatch(ctx, batch).Close()
	}
	return pgx.BeginFunc(ctx, database, func(transaction pgx.Tx) error {
		for _, each := range statements {
			if _, err := transaction.Exec(ctx, each, message); err != nil {
				return err
			}
		}
		return nil
	})
}

func main() {
	config := must(pgx.ParseConfig(os.Getenv("DATABASE_URL")))
	if os.Getenv("MODE") == "plain" {
		config.DefaultQueryExecMode = pgx.QueryExecModeSimpleProtocol
	}
	database := must(pgx.ConnectConfig(ctx, config))
	channel := must(must(amqp.Dial(os.Getenv("AMQP_URL"))).Channel())
	must(channel.QueueDeclare("billing", true, false, false, false, nil))
	check(channel.Qos(1, 0, false))
	for delivery := range must(channel.Consume("billing", "", false, false, false, false, nil)) {
		var err error
		for _, each := range strings.Split(os.Getenv("TRANSACTIONS"), "|") {
			if err == nil {
				err = transact(database, strings.Split(each, ";"), string(delivery.Body))
			}
		}
		if os.Getenv("ON_ERROR") == "exit" {
			check(err)
		}
		check(delivery.Ack(false))
	}
	panic("the broker has gone")
}
