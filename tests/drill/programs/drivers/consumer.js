// The consumer of drill.toml, on node-postgres.
import { connect } from "amqplib";
import pg from "pg";

const { MODE, ON_ERROR, TRANSACTIONS } = process.env;
const database = new pg.Client({ connectionString: process.env.DATABASE_URL, pipeline: MODE === "pipeline" });
await database.connect();

async function transact(statements, message, number) {
  const queries = statements.map((text, step) => ({
    name: MODE === "prepared" ? `step-${number}-${step}` : undefined,
    text,
    values: [message],
  }));
  if (MODE === "pipeline") {
    await Promise.all(["BEGIN", ...queries, "COMMIT"].map((each) => database.query(each)));
    return;
  }
  for (const each of ["BEGIN", ...queries, "COMMIT"]) {
    await database.query(each);
  }
}

const channel = await (await connect(process.env.AMQP_URL)).createChannel();
await channel.assertQueue("billing");
await channel.prefetch(1);
await channel.consume("billing", async (delivery) => {
  try {
    for (const [number, each] of TRANSACTIONS.split("|").entries()) {
      await transact(each.split(";"), delivery.content.toString(), number);
    }
  } catch (error) {
    if (ON_ERROR === "exit") {
      throw error;
    }
    await database.query("ROLLBACK");
  }
  channel.ack(delivery);
});
