CREATE TABLE customers (name text PRIMARY KEY, orders integer NOT NULL);
CREATE TABLE orders (id bigserial PRIMARY KEY, customer text NOT NULL, note text NOT NULL);
CREATE TABLE outbox (id bigserial PRIMARY KEY, payload text NOT NULL, sent_at timestamptz);

CREATE TABLE inbox (message_id bigint PRIMARY KEY);
CREATE TABLE invoices (customer text NOT NULL, note text NOT NULL);
