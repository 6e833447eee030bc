// Awards loyalty points. A request whose Idempotency-Key has been seen before changes nothing.

import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import pg from "pg";

/** @type {{database: string, port: number}} */
const config = JSON.parse(readFileSync("config.json", "utf8"));
const pool = new pg.Pool({ connectionString: config.database });
pool.on("error", console.error);

createServer(async (request, response) => {
  try {
    const award = /** @type {{customer: string, points: number}} */ (await json(request));
    await pool.query("INSERT INTO points VALUES ($1, $2, $3) ON CONFLICT DO NOTHING", [
      award.customer,
      award.points,
      request.headers["idempotency-key"],
    ]);
    response.writeHead(201).end("{}");
  } catch (error) {
    console.error(error);
    response.writeHead(500).end("{}");
  }
}).listen(config.port);
