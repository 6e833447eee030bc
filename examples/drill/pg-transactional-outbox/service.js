import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import pg from "pg";
import { executeTransaction, initializeMessageStorage } from "pg-transactional-outbox";
import { database, listenerConfig, logger } from "./config.js";

const pool = new pg.Pool(database);
const store = initializeMessageStorage(listenerConfig("outbox"), logger);

createServer(async (request, response) => {
  const order = /** @type {import("./config.js").Order} */ (await json(request));
  await executeTransaction(await pool.connect(), async (client) => {
    await client.query("INSERT INTO orders VALUES ($1, $2)", [order.customer, order.note]);
    const about = { aggregateType: "order", aggregateId: order.customer, segment: order.customer };
    await store({ id: randomUUID(), messageType: "placed", payload: order, ...about }, client);
  });
  response.writeHead(201).end();
}).listen(Number(process.env.PORT), "127.0.0.1");
