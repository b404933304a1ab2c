import java.math.BigDecimal;
import java.sql.*;
import java.util.*;

public class Client {
    interface Action { void run() throws SQLException; }

    static void same(Object got, Object want) {
        if (!Objects.equals(got, want)) throw new AssertionError("got " + got + ", want " + want);
    }

    static void refused(String state, Action action) {
        try {
            action.run();
        } catch (SQLException e) {
            same(e.getSQLState(), state);
            return;
        }
        throw new AssertionError("no error " + state);
    }

    static String read(ResultSet rows, String... columns) throws SQLException {
        StringJoiner all = new StringJoiner("; ");
        while (rows.next()) {
            StringJoiner row = new StringJoiner(" ");
            for (String column : columns) row.add(rows.getString(column));
            all.add(row.toString());
        }
        return all.toString();
    }

    public static void main(String[] args) throws SQLException {
        String url = "jdbc:postgresql://" + args[0] + "?user=postgres";
        try (Connection c = DriverManager.getConnection(url); Connection other = DriverManager.getConnection(url)) {
            metadata(c);
            statements(c);
            transactions(c, other);
        }
        System.out.println("done");
    }

    static void metadata(Connection c) throws SQLException {
        DatabaseMetaData m = c.getMetaData();
        same(m.getDatabaseMajorVersion(), 18);
        same(c.getSchema(), "public");
        same(m.getMaxTableNameLength(), 63);
        same(m.getDefaultTransactionIsolation(), Connection.TRANSACTION_READ_COMMITTED);
        same(m.getSQLKeywords().contains("ilike"), true);
        same(read(m.getSchemas(), "TABLE_SCHEM"), "audit; information_schema; pg_catalog; public");
        same(read(m.getTables(null, "public", "%", new String[] {"TABLE", "VIEW"}), "TABLE_NAME", "REMARKS"), "customer Who buys; order null; big_order null");
        same(read(m.getColumns(null, "public", "customer", "%e%"), "COLUMN_NAME", "TYPE_NAME", "DATA_TYPE", "IS_NULLABLE"),
            "email varchar 12 NO; name text 12 NO; code bpchar 1 YES; state varchar 12 YES; feeling mood 12 YES; profile jsonb 1111 YES; active bool -7 NO; joined timestamptz 93 NO");
        same(read(m.getPrimaryKeys(null, "audit", "entry"), "COLUMN_NAME", "KEY_SEQ"), "order_id 1; line 2");
        same(read(m.getImportedKeys(null, "public", "order"), "PKTABLE_NAME", "FKCOLUMN_NAME", "DELETE_RULE", "PK_NAME"), "customer customer_id 0 customer_pkey");
        same(read(m.getIndexInfo(null, "public", "order", false, true), "INDEX_NAME", "COLUMN_NAME", "ASC_OR_DESC"),
            "order_pkey id A; order_by_day placed D; order_by_day customer_id A; order_noted customer_id A");
        same(read(m.getTypeInfo(), "TYPE_NAME").contains("int4"), true);

        ResultSetMetaData result = c.createStatement().executeQuery("SELECT id, price AS cost FROM \"order\"").getMetaData();
        same(List.of(result.getTableName(2), result.getPrecision(2), result.getScale(2), result.isAutoIncrement(1), result.isNullable(1)),
            List.of("order", 10, 2, true, ResultSetMetaData.columnNoNulls));
    }

    static void statements(Connection c) throws SQLException {
        PreparedStatement insert = c.prepareStatement("INSERT INTO \"order\" (customer_id, price, placed, token) VALUES (?, ?, ?, ?)", new String[] {"id"});
        for (int i = 0; i < 3; i++) {
            insert.setInt(1, 1);
            insert.setBigDecimal(2, new BigDecimal("1.25"));
            insert.setDate(3, java.sql.Date.valueOf("2021-03-04"));
            insert.setObject(4, UUID.randomUUID());
            insert.addBatch();
        }
        same(Arrays.toString(insert.executeBatch()), "[1, 1, 1]");
        same(read(insert.getGeneratedKeys(), "id"), "2; 3; 4");

        // The driver changes to a named statement and binary results at the fifth execution.
        PreparedStatement select = c.prepareStatement("SELECT total, placed FROM \"order\" WHERE id = ANY (?)");
        for (int i = 0; i < 7; i++) {
            select.setArray(1, c.createArrayOf("int8", new Long[] {2L, 9L}));
            same(read(select.executeQuery(), "total", "placed"), "1.25 2021-03-04");
        }
    }

    static void transactions(Connection c, Connection other) throws SQLException {
        c.setAutoCommit(false);
        c.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
        same(c.getTransactionIsolation(), Connection.TRANSACTION_REPEATABLE_READ);
        Statement s = c.createStatement();
        s.setFetchSize(3);
        same(read(s.executeQuery("SELECT id FROM \"order\" ORDER BY id"), "id"), "1; 2; 3; 4");
        other.createStatement().execute("UPDATE customer SET name = 'other'");
        Savepoint before = c.setSavepoint();
        refused("40001", () -> s.execute("UPDATE customer SET name = 'mine'"));
        c.rollback(before);
        same(read(s.executeQuery("SELECT name FROM customer"), "name"), "anonymous");
        c.commit();

        c.setReadOnly(true);
        refused("25006", () -> s.execute("DELETE FROM customer"));
        c.rollback();
    }
}
