CREATE TABLE inbox (id text PRIMARY KEY);
CREATE TABLE invoices (id text);
