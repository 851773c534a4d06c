package dev.leasehold.testbed.sql;

/** Running servers with default settings. */
public final class SqlDeployments {
    private SqlDeployments() {}

    public static PostgresServer postgresql() {
        return started(new PostgresServer());
    }

    public static MySqlServer mysql() {
        return started(MySqlServer.mysql());
    }

    public static MySqlServer mariadb() {
        return started(MySqlServer.mariadb());
    }

    private static <T extends SqlServer> T started(T server) {
        server.start();
        return server;
    }
}
