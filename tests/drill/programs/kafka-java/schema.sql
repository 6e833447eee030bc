CREATE TABLE inbox (note uuid PRIMARY KEY);
CREATE TABLE invoices (note uuid NOT NULL);
