CREATE TABLE outbox (id int AUTO_INCREMENT PRIMARY KEY, note char(36) NOT NULL);
CREATE TABLE invoices (id int AUTO_INCREMENT PRIMARY KEY, note binary(16) NOT NULL, made datetime DEFAULT now());
CREATE TABLE totals (billed int NOT NULL);
INSERT INTO totals VALUES (0);
