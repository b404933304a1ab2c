SHOW CREATE DATABASE shop;
SHOW CREATE TABLE customer;
SHOW CREATE TABLE purchase;
SHOW CREATE TABLE every_type;
SHOW FULL TABLES LIKE '%e%';
SHOW TABLES LIKE 'CUSTOMER';
SHOW FULL COLUMNS FROM every_type;
SHOW COLUMNS FROM purchase;
SHOW TRIGGERS;
ANALYZE TABLE purchase, missing, bulk;
SELECT * FROM information_schema.schemata WHERE schema_name = 'shop';
SELECT table_name, table_type, engine, auto_increment, table_collation, table_comment
  FROM information_schema.tables WHERE table_schema = DATABASE() ORDER BY 1;
SELECT COUNT(*) FROM information_schema.tables WHERE table_schema = 'shop' AND table_name = 'CUSTOMER';
SELECT * FROM information_schema.columns
  WHERE table_schema = 'shop' AND table_name IN ('customer', 'purchase', 'every_type') ORDER BY table_name, ordinal_position;
SELECT table_name, non_unique, index_name, seq_in_index, column_name, collation, sub_part, nullable, index_type, index_comment
  FROM information_schema.statistics WHERE table_schema = 'shop' ORDER BY 1, 3, 4;
SELECT * FROM information_schema.table_constraints WHERE table_schema = 'shop' ORDER BY table_name, constraint_name;
SELECT * FROM information_schema.key_column_usage WHERE table_schema = 'shop' ORDER BY table_name, constraint_name;
SELECT * FROM information_schema.referential_constraints WHERE constraint_schema = 'shop';
SELECT * FROM information_schema.check_constraints WHERE constraint_schema = 'shop' ORDER BY table_name;
SELECT table_name, check_option, is_updatable, security_type, algorithm FROM information_schema.views WHERE table_schema = 'shop' ORDER BY 1;

CREATE USER clerk;
GRANT INSERT, SELECT ON shop.purchase TO clerk;
SELECT * FROM information_schema.table_privileges WHERE table_schema = 'shop' ORDER BY privilege_type;
