\dt
\dt audit.*
\di
\dv
\ds
\dn audit
\du postgres
\dT+
\df
\dp
\d customer
\d+ customer
\d "order"
\d audit.entry
\d big_order
\d ticket
\d customer_id_seq
\d order_id_seq
\d order_noted
\d customer_lower
SELECT table_schema, table_name, table_type FROM information_schema.tables WHERE table_schema IN ('public', 'audit') ORDER BY 1, 2;
SELECT table_name, column_name, ordinal_position, column_default, is_nullable, data_type, udt_name, character_maximum_length,
  numeric_precision, numeric_scale, datetime_precision, is_identity, identity_generation, generation_expression
  FROM information_schema.columns WHERE table_schema IN ('public', 'audit') ORDER BY 1, 3;
SELECT constraint_name, constraint_type, column_name, position_in_unique_constraint, is_deferrable, delete_rule, unique_constraint_name
  FROM information_schema.table_constraints LEFT JOIN information_schema.key_column_usage USING (constraint_name)
  LEFT JOIN information_schema.referential_constraints USING (constraint_name)
  WHERE table_constraints.table_schema IN ('public', 'audit') ORDER BY 1, 3;
SELECT indexdef FROM pg_indexes WHERE schemaname IN ('public', 'audit') ORDER BY indexname;
SELECT sequencename, data_type, increment_by, last_value FROM pg_sequences ORDER BY 1;
SELECT * FROM customer, "order", audit.entry;
