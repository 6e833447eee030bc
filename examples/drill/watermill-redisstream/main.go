// Writes one invoice for each entry of a Redis stream, as a member of a consumer group, with the library's defaults.
package main

import (
	"context"
	"database/sql"
	"log"
	"os"

	"github.com/ThreeDotsLabs/watermill"
	"github.com/ThreeDotsLabs/watermill-redisstream/pkg/redisstream"
	_ "github.com/lib/pq"
	"github.com/redis/go-redis/v9"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	database := must(sql.Open("postgres", os.Getenv("DATABASE_URL")))
	client := redis.NewClient(must(redis.ParseURL(os.Getenv("REDIS_URL"))))
	subscriber := must(redisstream.NewSubscriber(
		redisstream.SubscriberConfig{Client: client, ConsumerGroup: "billing"}, watermill.NewStdLogger(false, false)))
	for order := range must(subscriber.Subscribe(context.Background(), "orders")) {
		if _, err := database.Exec("INSERT INTO invoices VALUES ($1) ON CONFLICT DO NOTHING", order.UUID); err != nil {
			order.Nack()
		} else {
			order.Ack()
		}
	}
}
