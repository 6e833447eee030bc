import { connect } from "amqplib";
import pg from "pg";
import { initializeMessageStorage, initializePollingMessageListener } from "pg-transactional-outbox";
import { brokerUrl, database, listenerConfig, logger } from "./config.js";

/**
 * @param {import("pg-transactional-outbox").TransactionalMessage} message
 * @param {import("pg-transactional-outbox").DatabaseClient} client
 */
async function handle(message, client) {
  const order = /** @type {import("./config.js").Order} */ (message.payload);
  await client.query("SELECT count(*) FROM invoices WHERE customer = $1", [order.customer]);
  await client.query("INSERT INTO invoices VALUES ($1, $2)", [order.customer, order.note]);
}

initializePollingMessageListener(listenerConfig("inbox"), { handle }, logger);

const pool = new pg.Pool(database);
const store = initializeMessageStorage(listenerConfig("inbox"), logger);
const channel = await (await connect(brokerUrl)).createChannel();
await channel.assertQueue("billing");
await channel.prefetch(1);
await channel.consume("billing", async (delivery) => {
  if (delivery) {
    const { id, aggregateType, aggregateId, messageType, segment, payload } = JSON.parse(delivery.content.toString());
    const client = await pool.connect();
    await store({ id, aggregateType, aggregateId, messageType, segment, payload }, client);
    client.release();
    channel.ack(delivery);
  }
});
