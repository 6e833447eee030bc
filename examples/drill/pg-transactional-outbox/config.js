import { getDefaultLogger } from "pg-transactional-outbox";

/** @typedef {{customer: string, note: string}} Order */

export const database = { connectionString: process.env.DATABASE_URL };
export const brokerUrl = process.env.AMQP_URL ?? "";
export const logger = getDefaultLogger();

/**
 * As the library's README has them: only the inbox gives up on a message.
 * @param {"outbox" | "inbox"} box
 * @returns {import("pg-transactional-outbox").PollingListenerConfig}
 */
export function listenerConfig(box) {
  return {
    outboxOrInbox: box,
    dbListenerConfig: database,
    settings: {
      dbSchema: "public",
      dbTable: box,
      nextMessagesFunctionName: `next_${box}_messages`,
      enableMaxAttemptsProtection: box === "inbox",
      enablePoisonousMessageProtection: box === "inbox",
    },
  };
}
