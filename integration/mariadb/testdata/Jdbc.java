import java.sql.*;
import java.util.*;

public class Jdbc {
    public static void main(String[] args) throws SQLException {
        String url = "jdbc:mariadb://" + args[0] + ":" + args[1] + "/shop?user=root&assureReadOnly=true";
        for (String options : List.of("", "&useServerPrepStmts=true", "&rewriteBatchedStatements=true")) {
            try (Connection c = DriverManager.getConnection(url + options)) {
                transactions(c);
                batches(c);
                limits(c);
                metadata(c.getMetaData());
            }
        }
        System.out.println("ok");
    }

    static void transactions(Connection c) throws SQLException {
        for (int level : new int[] {Connection.TRANSACTION_READ_UNCOMMITTED, Connection.TRANSACTION_READ_COMMITTED,
                Connection.TRANSACTION_SERIALIZABLE, Connection.TRANSACTION_REPEATABLE_READ}) {
            c.setTransactionIsolation(level);
            assert c.getTransactionIsolation() == level;
        }
        c.setReadOnly(true);
        fails(c.createStatement(), "DELETE FROM purchase", 1792);
        c.setReadOnly(false);
        c.setAutoCommit(false);
        Savepoint before = c.setSavepoint();
        assert c.createStatement().executeUpdate("DELETE FROM purchase") == 3;
        c.rollback(before);
        c.commit();
        assert c.isValid(5);
    }

    static void batches(Connection c) throws SQLException {
        PreparedStatement insert = c.prepareStatement("INSERT INTO customer (email) VALUES (?)", Statement.RETURN_GENERATED_KEYS);
        for (String email : List.of("x", "y", "z")) {
            insert.setString(1, email);
            insert.addBatch();
        }
        assert insert.executeBatch().length == 3;
        expect(insert.getGeneratedKeys(), "insert_id", column(c.createStatement().executeQuery("SELECT id FROM customer WHERE id > 7 ORDER BY id"), "id"));
        c.rollback();
    }

    static void limits(Connection c) throws SQLException {
        Statement s = c.createStatement();
        s.setMaxRows(2);
        expect(s.executeQuery("SELECT id FROM purchase ORDER BY id"), "id", "1 2");
        s.setMaxRows(0);
        s.setQueryTimeout(1);
        expect(s.executeQuery("SELECT id FROM purchase ORDER BY id"), "id", "1 2 3");
        fails(s, "SELECT SLEEP(30) FROM purchase", 1969);
    }

    static void metadata(DatabaseMetaData m) throws SQLException {
        expect(m.getCatalogs(), "TABLE_CAT", "information_schema shop test");
        expect(m.getTables("shop", null, "%", new String[] {"TABLE"}), "TABLE_NAME", "customer every_type purchase");
        expect(m.getColumns("shop", null, "purchase", "%"), "TYPE_NAME", "BIGINT INT UNSIGNED DECIMAL SMALLINT DECIMAL");
        expect(m.getColumns("shop", null, "customer", "%"), "COLUMN_SIZE", "10 190 80 19 65535");
        expect(m.getPrimaryKeys("shop", null, "purchase"), "COLUMN_NAME", "id");
        expect(m.getImportedKeys("shop", null, "purchase"), "PKTABLE_NAME", "customer");
        expect(m.getExportedKeys("shop", null, "customer"), "FK_NAME", "buyer");
        expect(m.getCrossReference("shop", null, "customer", "shop", null, "purchase"), "FKCOLUMN_NAME", "customer_id");
        expect(m.getIndexInfo("shop", null, "customer", true, false), "COLUMN_NAME", "email id");
        expect(m.getBestRowIdentifier("shop", null, "purchase", 0, true), "COLUMN_NAME", "id");
        expect(m.getProcedures("shop", null, "%"), "PROCEDURE_NAME", "");
        expect(m.getTablePrivileges("shop", null, "%"), "PRIVILEGE", "");
    }

    static String column(ResultSet rows, String name) throws SQLException {
        StringJoiner all = new StringJoiner(" ");
        while (rows.next()) {
            all.add(rows.getString(name));
        }
        return all.toString();
    }

    static void expect(ResultSet rows, String name, String want) throws SQLException {
        String got = column(rows, name);
        assert got.equals(want) : name + ": got " + got + ", want " + want;
    }

    static void fails(Statement s, String sql, int code) {
        try {
            s.execute(sql);
            assert false : sql + " succeeded";
        } catch (SQLException e) {
            assert e.getErrorCode() == code : e;
        }
    }
}
