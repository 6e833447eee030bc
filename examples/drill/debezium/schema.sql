CREATE TABLE outbox (
  id text PRIMARY KEY,
  aggregatetype text NOT NULL,
  aggregateid text NOT NULL,
  payload text NOT NULL
);
