import pg from "pg";
import { DatabaseSetup } from "pg-transactional-outbox";
import { database } from "./config.js";

const pool = new pg.Pool(database);
await pool.query("CREATE TABLE orders (customer text, note text); CREATE TABLE invoices (customer text, note text)");
for (const box of /** @type {const} */ (["outbox", "inbox"])) {
  const names = {
    outboxOrInbox: box,
    database: "",
    listenerRole: "",
    schema: "public",
    table: box,
    nextMessagesName: `next_${box}_messages`,
  };
  await pool.query(DatabaseSetup.dropAndCreateTable(names));
  await pool.query(DatabaseSetup.createPollingFunction(names));
  await pool.query(DatabaseSetup.setupPollingIndexes(names));
}
await pool.end();
