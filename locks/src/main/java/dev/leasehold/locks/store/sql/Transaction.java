package dev.leasehold.locks.store.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntSupplier;

/** Statements that go to the server in one message, and commit together. Their results are there once it has run. */
final class Transaction {
    interface RowReader<T> {
        T read(ResultSet row) throws SQLException;
    }

    private interface Receiver {
        void receive(Statement answer) throws SQLException;
    }

    private final Dialect dialect;
    private final StringBuilder sql = new StringBuilder();
    private final List<Receiver> receivers = new ArrayList<>();

    /** One that is not {@code durable} may be lost in a crash or a failover, which ends the epoch anyway. */
    Transaction(Dialect dialect, boolean durable) {
        this.dialect = dialect;
        dialect.begin(durable).forEach(this::add);
    }

    void add(String statement) {
        append(statement, _ -> {});
    }

    /** Gives the number of rows that the statement matched. */
    IntSupplier count(String statement) {
        int[] count = new int[1];
        append(statement, answer -> count[0] = answer.getUpdateCount());
        return () -> count[0];
    }

    /** Gives a list that will hold the rows. */
    <T> List<T> query(String statement, RowReader<T> reader) {
        List<T> rows = new ArrayList<>();
        append(statement, answer -> {
            rows.clear();
            try (ResultSet row = answer.getResultSet()) {
                while (row.next()) {
                    rows.add(reader.read(row));
                }
            }
        });
        return rows;
    }

    private void append(String statement, Receiver receiver) {
        sql.append(statement).append(';');
        receivers.add(receiver);
    }

    void run(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute(sql + String.join(";", dialect.commit()));
            for (Receiver receiver : receivers) {
                receiver.receive(statement);
                statement.getMoreResults();
            }
        }
    }

    static String text(ResultSet row, int column) throws SQLException {
        return new String(row.getBytes(column), UTF_8);
    }

    /** Reads microseconds as milliseconds. */
    static long millis(ResultSet row, int column) throws SQLException {
        return row.getLong(column) / 1000;
    }
}
