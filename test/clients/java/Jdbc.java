import java.math.BigDecimal;
import java.nio.file.*;
import java.sql.*;
import java.util.ArrayList;
import java.util.List;

/** Prints what pgjdbc sees on the server that libpq's variables name. */
public class Jdbc {
  public static void main(String[] args) throws Exception {
    String url = "jdbc:postgresql://127.0.0.1:" + System.getenv("PGPORT") + "/postgres";
    try (Connection connection = DriverManager.getConnection(url, "postgres", System.getenv("PGPASSWORD"))) {
      metadata(connection);
      queries(connection);
      transactions(connection);
    }
  }

  static void metadata(Connection connection) throws SQLException {
    DatabaseMetaData metadata = connection.getMetaData();
    String catalog = connection.getCatalog();
    System.out.println(List.of(catalog, connection.getSchema(), connection.isValid(5), metadata.getDatabaseProductName(),
        metadata.getMaxColumnNameLength(), metadata.getDefaultTransactionIsolation(), connection.getTransactionIsolation()));
    ResultSet catalogs = metadata.getCatalogs();
    System.out.println(catalogs.next() + " " + catalogs.getString("TABLE_CAT"));
    print(metadata.getSchemas(), "TABLE_SCHEM");
    print(metadata.getTables(catalog, "public", "%", new String[] {"TABLE", "VIEW"}), "TABLE_NAME", "TABLE_TYPE");
    print(metadata.getColumns(catalog, "public", "%", "%"),
        "TABLE_NAME", "COLUMN_NAME", "DATA_TYPE", "TYPE_NAME", "COLUMN_SIZE", "DECIMAL_DIGITS", "IS_NULLABLE");
    print(metadata.getPrimaryKeys(catalog, "public", "events"));
    print(metadata.getImportedKeys(catalog, "public", "events"));
    print(metadata.getIndexInfo(catalog, "public", "events", false, true));
    System.out.println(metadata.getTypeInfo().next() && !metadata.getSQLKeywords().isEmpty());
  }

  /** From its fifth run a statement is prepared, and its results are binary. */
  static void queries(Connection connection) throws Exception {
    for (String sql : Files.readAllLines(Path.of("queries.sql"))) {
      try (PreparedStatement statement = connection.prepareStatement(sql)) {
        for (int run = 0; run < 7; run++) print(statement.executeQuery());
      }
    }
    String sql = "select count(distinct user_id), sum(price) from events where dt >= ? and ts < ? and price > ? and score < ?"
        + " and paid = ? and country = any(?) and city <> ? and user_id <> ? limit ?";
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int run = 1; run < 8; run++) {
        statement.setDate(1, Date.valueOf("2026-01-1" + run));
        statement.setTimestamp(2, Timestamp.valueOf("2026-03-01 12:30:00.5"));
        statement.setBigDecimal(3, new BigDecimal("10.005"));
        statement.setDouble(4, 80.5);
        statement.setBoolean(5, true);
        statement.setArray(6, connection.createArrayOf("text", new String[] {"DE", "US"}));
        statement.setString(7, "L'Aquila");
        statement.setLong(8, (1L << 53) + 1);
        statement.setInt(9, 10);
        print(statement.executeQuery());
      }
    }
  }

  static void transactions(Connection connection) throws SQLException {
    connection.setAutoCommit(false);
    connection.setReadOnly(true);
    connection.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
    try (Statement statement = connection.createStatement()) {
      statement.setFetchSize(7);
      print(statement.executeQuery("select dt, count(distinct user_id) from events group by 1 order by 1"));
      Savepoint savepoint = connection.setSavepoint();
      for (String sql : List.of("select * from nowhere", "select 1")) {
        try {
          statement.executeQuery(sql);
        } catch (SQLException error) {
          System.out.println(error.getSQLState());
        }
      }
      connection.rollback(savepoint);
      print(statement.executeQuery("show transaction isolation level"));
      connection.commit();
    }
  }

  /** The named columns of every row, or else all of them with their types. */
  static void print(ResultSet rows, String... names) throws SQLException {
    ResultSetMetaData columns = rows.getMetaData();
    while (rows.next()) {
      List<Object> cells = new ArrayList<>();
      for (String name : names) cells.add(rows.getString(name));
      for (int i = 1; names.length == 0 && i <= columns.getColumnCount(); i++) {
        Object value = rows.getObject(i);
        cells.add(columns.getColumnLabel(i) + " " + columns.getColumnTypeName(i) + " " + value);
      }
      System.out.println(cells);
    }
  }
}
