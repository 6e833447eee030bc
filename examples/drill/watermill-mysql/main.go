// A service that publishes through watermill-sql in its own transaction, and a subscriber that writes an invoice for
// each message. Both have the library's defaults. VERSION chooses the release.
package main

import (
	"context"
	"database/sql"
	"log"
	"net/http"
	"os"
	"regexp"

	"github.com/ThreeDotsLabs/watermill"
	v1 "github.com/ThreeDotsLabs/watermill-sql/pkg/sql"
	v4 "github.com/ThreeDotsLabs/watermill-sql/v4/pkg/sql"
	"github.com/ThreeDotsLabs/watermill/message"
	_ "github.com/go-sql-driver/mysql"
)

const topic = "orders"

var (
	logger  = watermill.NewStdLogger(false, false)
	isLater = os.Getenv("VERSION") == "4.1.2"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func publisherIn(transaction *sql.Tx) message.Publisher {
	if isLater {
		return must(v4.NewPublisher(v4.TxFromStdSQL(transaction),
			v4.PublisherConfig{SchemaAdapter: v4.DefaultMySQLSchema{}}, logger))
	}
	return must(v1.NewPublisher(transaction, v1.PublisherConfig{SchemaAdapter: v1.DefaultMySQLSchema{}}, logger))
}

// The first release does not quote the name `offset`, which MariaDB reserves. This adds the quotes, and nothing else.
type quotingSchema struct{ v1.DefaultMySQLSchema }

func (schema quotingSchema) SelectQuery(topic, group string, offsets v1.OffsetsAdapter) (string, []any) {
	query, arguments := schema.DefaultMySQLSchema.SelectQuery(topic, group, offsets)
	return regexp.MustCompile(`\boffset\b`).ReplaceAllString(query, "`offset`"), arguments
}

type subscriber interface {
	message.Subscriber
	message.SubscribeInitializer
}

func subscriberOn(database *sql.DB) subscriber {
	if isLater {
		return must(v4.NewSubscriber(v4.BeginnerFromStdSQL(database), v4.SubscriberConfig{
			SchemaAdapter: v4.DefaultMySQLSchema{}, OffsetsAdapter: v4.DefaultMySQLOffsetsAdapter{}}, logger))
	}
	return must(v1.NewSubscriber(database, v1.SubscriberConfig{
		SchemaAdapter: quotingSchema{}, OffsetsAdapter: v1.DefaultMySQLOffsetsAdapter{}}, logger))
}

func placeOrder(database *sql.DB, id string) error {
	transaction, err := database.Begin()
	if err != nil {
		return err
	}
	defer transaction.Rollback()
	if _, err = transaction.Exec("INSERT INTO orders VALUES (?)", id); err != nil {
		return err
	}
	if err = publisherIn(transaction).Publish(topic, message.NewMessage(id, []byte("{}"))); err != nil {
		return err
	}
	return transaction.Commit()
}

func bill(database *sql.DB) {
	for order := range must(subscriberOn(database).Subscribe(context.Background(), topic)) {
		if _, err := database.Exec("INSERT IGNORE INTO invoices VALUES (?)", order.UUID); err != nil {
			order.Nack()
		} else {
			order.Ack()
		}
	}
}

func main() {
	database := must(sql.Open("mysql", "root@tcp("+os.Getenv("DB_HOST")+":"+os.Getenv("DB_PORT")+")/shop"))
	switch os.Args[1] {
	case "setup":
		must(database.Exec("CREATE TABLE orders (id char(36) PRIMARY KEY)"))
		must(database.Exec("CREATE TABLE invoices (id char(36) PRIMARY KEY)"))
		must(0, subscriberOn(database).SubscribeInitialize(topic))
	case "service":
		log.Fatal(http.ListenAndServe("127.0.0.1:"+os.Getenv("PORT"), http.HandlerFunc(
			func(answer http.ResponseWriter, request *http.Request) {
				if err := placeOrder(database, request.FormValue("id")); err != nil {
					http.Error(answer, err.Error(), http.StatusInternalServerError)
				}
			})))
	case "billing":
		bill(database)
	}
}
