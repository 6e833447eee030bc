// With BUG set, it acknowledges a message before its effect has committed.
import { connect } from "amqplib";
import pg from "pg";

const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL, max: 3 });
const channel = await (await connect(process.env.AMQP_URL)).createChannel();
await channel.assertQueue("billing");
await channel.prefetch(1);
await channel.consume("billing", async (delivery) => {
  const client = await pool.connect();
  await client.query("BEGIN");
  const { rowCount } = await client.query({
    name: "remember",
    text: "INSERT INTO inbox VALUES ($1) ON CONFLICT DO NOTHING",
    values: [delivery.properties.messageId],
  });
  if (rowCount === 1) {
    await client.query({ name: "bill", text: "INSERT INTO invoices VALUES ($1)", values: [delivery.content] });
  }
  const committed = client.query("COMMIT");
  if (!process.env.BUG) {
    await committed;
  }
  channel.ack(delivery);
  await committed;
  client.release();
});
