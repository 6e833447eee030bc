// A service that publishes through watermill-sql in its own transaction, and Watermill's forwarder, which relays to
// Kafka. Both have the library's defaults.
package main

import (
	"context"
	"database/sql"
	"log"
	"net/http"
	"os"

	"github.com/ThreeDotsLabs/watermill"
	"github.com/ThreeDotsLabs/watermill-kafka/v3/pkg/kafka"
	outbox "github.com/ThreeDotsLabs/watermill-sql/v4/pkg/sql"
	"github.com/ThreeDotsLabs/watermill/components/forwarder"
	"github.com/ThreeDotsLabs/watermill/message"
	_ "github.com/lib/pq"
)

const outboxTopic = "outbox"

var logger = watermill.NewStdLogger(false, false)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

type statement struct {
	sql    string
	values []any
}

func placeOrder(database *sql.DB, customer, id string) error {
	transaction, err := database.Begin()
	if err != nil {
		return err
	}
	defer transaction.Rollback()
	// The lock makes one customer's orders commit one after another.
	statements := []statement{
		{"SELECT pg_advisory_xact_lock(hashtext($1))", []any{customer}},
		{"INSERT INTO orders VALUES ($1, $2)", []any{id, customer}},
	}
	// The first write gives a transaction its id, and the library relays in the order of those ids.
	if os.Getenv("WRITE_FIRST") != "" {
		statements[0], statements[1] = statements[1], statements[0]
	}
	for _, each := range statements {
		if _, err = transaction.Exec(each.sql, each.values...); err != nil {
			return err
		}
	}
	table := must(outbox.NewPublisher(outbox.TxFromStdSQL(transaction),
		outbox.PublisherConfig{SchemaAdapter: outbox.DefaultPostgreSQLSchema{}}, logger))
	publisher := forwarder.NewPublisher(table, forwarder.PublisherConfig{ForwarderTopic: outboxTopic})
	if err = publisher.Publish("orders", message.NewMessage(id, []byte(customer))); err != nil {
		return err
	}
	return transaction.Commit()
}

func serve(database *sql.DB) error {
	return http.ListenAndServe("127.0.0.1:"+os.Getenv("PORT"), http.HandlerFunc(
		func(answer http.ResponseWriter, request *http.Request) {
			if err := placeOrder(database, request.FormValue("customer"), request.FormValue("id")); err != nil {
				http.Error(answer, err.Error(), http.StatusInternalServerError)
			}
		}))
}

func subscribe(database *sql.DB) *outbox.Subscriber {
	return must(outbox.NewSubscriber(outbox.BeginnerFromStdSQL(database), outbox.SubscriberConfig{
		SchemaAdapter:  outbox.DefaultPostgreSQLSchema{},
		OffsetsAdapter: outbox.DefaultPostgreSQLOffsetsAdapter{},
	}, logger))
}

func forward(database *sql.DB) error {
	byCustomer := kafka.NewWithPartitioningMarshaler(func(_ string, order *message.Message) (string, error) {
		return string(order.Payload), nil
	})
	broker := must(kafka.NewPublisher(
		kafka.PublisherConfig{Brokers: []string{os.Getenv("KAFKA_BROKERS")}, Marshaler: byCustomer}, logger))
	relay := must(forwarder.NewForwarder(subscribe(database), broker, logger,
		forwarder.Config{ForwarderTopic: outboxTopic}))
	return relay.Run(context.Background())
}

func main() {
	database := must(sql.Open("postgres", os.Getenv("DATABASE_URL")))
	var err error
	switch os.Args[1] {
	case "setup":
		must(database.Exec("CREATE TABLE orders (id uuid PRIMARY KEY, customer text NOT NULL)"))
		err = subscribe(database).SubscribeInitialize(outboxTopic)
	case "service":
		err = serve(database)
	case "relay":
		err = forward(database)
	}
	if err != nil {
		log.Fatal(err)
	}
}
