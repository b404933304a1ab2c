CREATE TABLE kinds (id INT PRIMARY KEY, u BIGINT UNSIGNED, d DECIMAL(40, 5), f DOUBLE, g FLOAT, s VARCHAR(20), b VARBINARY(9), x TEXT, day DATE, at DATETIME(6), ts TIMESTAMP NULL, span TIME(3), y YEAR, bits BIT(5), e ENUM('low', 'high'), m SET('a', 'b'), j JSON, uu UUID, uni VARCHAR(9) COLLATE utf8mb4_unicode_ci, bin CHAR(4) COLLATE utf8mb4_bin, KEY (u), KEY (d DESC), KEY (f, g), UNIQUE (s), KEY (b), KEY (x(3)), KEY (day, at, ts, span, y), KEY (bits, e, m), KEY (uu), KEY (uni, bin))
INSERT INTO kinds VALUES (-1, 18446744073709551615, -12345678901234567890123.5, 1.5e300, 0.25, 'Ёж a', 'raw', 'longer text', '2024-02-29', '2024-02-29 23:59:59.000001', '2030-01-01 00:00:00', '-30:00:01.5', 2024, 17, 'high', 'a,b', '{"a": [1, null]}', '123e4567-e89b-12d3-a456-426614174000', 'Straße', 'Ab')
INSERT INTO kinds (id, d, s) VALUES (2, 0.5, '')
CREATE TABLE parent (id INT AUTO_INCREMENT PRIMARY KEY, old INT, n INT CHECK (n > 0), twice INT AS (n * 2) STORED) COMMENT 'kept'
CREATE TABLE child (parent INT, FOREIGN KEY (parent) REFERENCES parent (id) ON DELETE CASCADE)
INSERT INTO parent (n) VALUES (1), (2), (3)
INSERT INTO child VALUES (1), (2)
ALTER TABLE parent DROP COLUMN old, ADD COLUMN added VARCHAR(5) DEFAULT 'fill' FIRST
CREATE VIEW large AS SELECT id, n FROM parent WHERE n > 1 WITH CHECK OPTION
CREATE DATABASE other
CREATE TABLE other.payment (id INT PRIMARY KEY, n INT, KEY (n))
CREATE USER ann IDENTIFIED BY 'fixture'
GRANT SELECT ON test.* TO ann

DELETE FROM parent WHERE id = 3
CREATE TABLE gone (id INT)
DROP TABLE gone
XA START 'pay'
INSERT INTO other.payment VALUES (1, 5)
XA END 'pay'
XA PREPARE 'pay'

SELECT * FROM kinds
SELECT id FROM kinds WHERE s = 'ЕЖ A'
SELECT id FROM kinds WHERE e = 'high' AND uni = 'STRASSE' AND JSON_EXTRACT(j, '$.a[0]') = 1
INSERT INTO parent (n) VALUES (0)
INSERT INTO large (n) VALUES (1)
INSERT INTO parent (n) VALUES (4)
DELETE FROM parent WHERE id = 1
SELECT * FROM parent
SELECT * FROM child
SELECT * FROM large
SHOW GRANTS FOR ann
XA RECOVER
SELECT * FROM other.payment FOR UPDATE NOWAIT
XA COMMIT 'pay'
SELECT * FROM other.payment
