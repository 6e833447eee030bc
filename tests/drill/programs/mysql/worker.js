// The same worker as worker.py, with prepared statements.

import { setTimeout as sleep } from "node:timers/promises";
import mysql from "mysql2/promise";

const retry = process.env.RETRY;
const database = await mysql.createConnection(process.env.MYSQL_URL ?? "");
await database.query("SET autocommit = 0");

/**
 * @param {string} sql
 * @param {(Buffer | number)[]} values
 */
async function run(sql, ...values) {
  try {
    return await database.execute(sql, values);
  } catch (error) {
    if (retry !== "statement") {
      throw error;
    }
    return await database.execute(sql, values);
  }
}

for (;;) {
  try {
    const [rows] = await run("SELECT id, note FROM outbox ORDER BY id LIMIT 1 FOR UPDATE");
    for (const { id, note } of /** @type {mysql.RowDataPacket[]} */ (rows)) {
      await run("INSERT INTO invoices (note) VALUES (?)", Buffer.from(note.replaceAll("-", ""), "hex"));
      await run("UPDATE totals SET billed = billed + 1");
      await run("DELETE FROM outbox WHERE id = ?", id);
    }
    await database.commit();
  } catch {
    await database.query(retry === "all" ? "DO 0" : "ROLLBACK");
  }
  await sleep(500);
}
