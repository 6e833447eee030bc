CREATE TABLE outbox (position bigserial PRIMARY KEY, id uuid NOT NULL DEFAULT gen_random_uuid(), note uuid NOT NULL);
CREATE TABLE inbox (id uuid PRIMARY KEY);
CREATE TABLE invoices (note uuid NOT NULL);
CREATE TABLE totals AS SELECT 0 AS invoices;
