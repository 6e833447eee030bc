// Writes one invoice for each message, with the library's default settings. VERSION chooses the release.

import pg from "pg";

/** @type {typeof import("sqs-consumer-14.0.1")} */
const { Consumer } = await import(`sqs-consumer-${process.env.VERSION ?? "13.0.0"}`);
const database = new pg.Pool().on("error", console.error);

Consumer.create({
  queueUrl: `${process.env.SQS_URL}/000000000000/orders`,
  // It returns the message once that is handled, and otherwise nothing.
  async handleMessage(message) {
    try {
      await database.query("INSERT INTO invoices VALUES ($1) ON CONFLICT DO NOTHING", [message.Body]);
      return message;
    } catch (error) {
      console.error(error);
      return undefined;
    }
  },
})
  .on("error", console.error)
  .start();
