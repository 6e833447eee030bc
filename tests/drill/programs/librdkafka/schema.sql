CREATE TABLE outbox (id serial PRIMARY KEY, customer text NOT NULL, note uuid NOT NULL);
CREATE TABLE inbox (note uuid PRIMARY KEY);
CREATE TABLE invoices (note uuid NOT NULL);
