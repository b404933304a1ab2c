CREATE TABLE customer (
  id INT UNSIGNED AUTO_INCREMENT PRIMARY KEY,
  email VARCHAR(190) NOT NULL UNIQUE COMMENT 'the customer''s own',
  name VARCHAR(80) COLLATE utf8mb4_bin DEFAULT 'no \\ one',
  joined TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP,
  KEY by_name (name(10), joined DESC) COMMENT 'for the search box'
) COMMENT 'who buys';

CREATE TABLE purchase (
  id BIGINT AUTO_INCREMENT PRIMARY KEY,
  customer_id INT UNSIGNED NOT NULL,
  price DECIMAL(8,2) NOT NULL DEFAULT 0,
  quantity SMALLINT NOT NULL DEFAULT 1,
  total DECIMAL(12,2) AS (price * quantity) STORED,
  CONSTRAINT buyer FOREIGN KEY (customer_id) REFERENCES customer (id) ON DELETE CASCADE,
  CONSTRAINT positive CHECK (quantity > 0)
);

CREATE TABLE every_type (
  id INT PRIMARY KEY,
  flag BOOLEAN DEFAULT TRUE, tiny TINYINT DEFAULT -1, small SMALLINT UNSIGNED, medium MEDIUMINT, big BIGINT, huge BIGINT UNSIGNED,
  padded INT(5) ZEROFILL, exact DECIMAL(65,30), single FLOAT, twice DOUBLE, bits BIT(10) DEFAULT b'101',
  fixed CHAR(4), words VARCHAR(40), western VARCHAR(10) CHARACTER SET latin1,
  tiny_text TINYTEXT, prose TEXT, medium_text MEDIUMTEXT, long_text LONGTEXT,
  fixed_bytes BINARY(4), bytes VARBINARY(20), tiny_blob TINYBLOB, lump BLOB, medium_blob MEDIUMBLOB, long_blob LONGBLOB,
  day DATE DEFAULT '2000-01-01', span TIME(3), moment DATETIME(6), instant TIMESTAMP(6) NULL, yr YEAR,
  size ENUM('small', 'it''s big') DEFAULT 'small', tags SET('a', 'b', 'c'), document JSON, token UUID
);

CREATE VIEW spending AS
  SELECT c.email, SUM(p.total) AS spent FROM customer c JOIN purchase p ON p.customer_id = c.id GROUP BY c.email;
CREATE VIEW bulk AS SELECT id, quantity FROM purchase WHERE quantity > 1 WITH CHECK OPTION;

INSERT INTO customer VALUES (1, 'a@example.com', 'Zoë', '2024-02-29 12:00:00'), (7, 'b@example.com', NULL, '2024-03-01 00:00:00');
INSERT INTO purchase (customer_id, price, quantity) VALUES (1, 9.99, 3), (7, 0.5, 1), (1, 100, 1);
INSERT INTO every_type (id) VALUES (0);
INSERT INTO every_type VALUES
  (1, FALSE, -128, 0, -8388608, -9223372036854775808, 0, 42, -0.000000000000000000000000000001, -1.5e-20, 2.2250738585072014e-308, 0,
   '', '', '', '', '', '', '', '', '', '', '', '', '',
   '1000-01-01', '-838:59:59', '1000-01-01 00:00:00', '1970-01-02 00:00:01', 1901, 'small', '', '[]', '00000000-0000-0000-0000-000000000000'),
  (2, TRUE, 127, 65535, 8388607, 9223372036854775807, 18446744073709551615, 1234567,
   99999999999999999999999999999999999.999999999999999999999999999999, 3.25, 0.1, b'1111111111',
   'ab', 'quote '' slash \\ nul \0 😀', 'café', 'line\nbreak', 'tab\t"', '/* ; */', '-- ;',
   x'00ff', x'275c000a0d1a22', x'80', x'fffe', x'c328', x'f09f',
   '9999-12-31', '838:59:59.000', '9999-12-31 23:59:59.999999', '2038-01-18 03:14:07.5', 2155, 'it''s big', 'a,c',
   '{"a": [1, "\\"", null]}', '123e4567-e89b-12d3-a456-426614174000');

-- A view keeps the columns that its table had.
CREATE VIEW contact AS SELECT * FROM customer;
ALTER TABLE customer ADD note TEXT;
