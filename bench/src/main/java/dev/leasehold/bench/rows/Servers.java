package dev.leasehold.bench.rows;

import dev.leasehold.testbed.BackendKind;
import dev.leasehold.testbed.Deployment;
import dev.leasehold.testbed.Server;
import dev.leasehold.testbed.redis.RedisServer;
import dev.leasehold.testbed.sql.SqlServer;
import dev.leasehold.testbed.zookeeper.Ensemble;
import dev.leasehold.testbed.zookeeper.Member;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The backends that rows run on, and the unit in which each counts its work. */
enum Servers {
    REDIS("Redis 7", BackendKind.REDIS_7, "commands"),
    REDIS_FSYNC("Redis 7, syncing every write", BackendKind.REDIS_7, "commands"),
    REDIS_8("Redis 8", BackendKind.REDIS_8, "commands"),
    VALKEY("Valkey", BackendKind.VALKEY, "commands"),
    SENTINEL("Redis Sentinel", BackendKind.SENTINEL, "commands"),
    CLUSTER("Redis Cluster", BackendKind.CLUSTER, "commands"),
    REDLOCK("Redlock", BackendKind.REDLOCK, "commands"),
    ZOOKEEPER("ZooKeeper", BackendKind.ZOOKEEPER, "requests"),
    POSTGRESQL("PostgreSQL", BackendKind.POSTGRESQL, "transactions"),
    MYSQL("MySQL", BackendKind.MYSQL, "statements"),
    MARIADB("MariaDB", BackendKind.MARIADB, "statements");

    final String title;
    final BackendKind kind;
    final String unit;

    Servers(String title, BackendKind kind, String unit) {
        this.title = title;
        this.kind = kind;
        this.unit = unit;
    }

    Deployment start() {
        Deployment deployment = this == ZOOKEEPER ? Ensemble.start(1, Ensemble.Feature.FULL_SPEED) : kind.start();
        for (Server server : deployment.servers()) {
            // Redis's own default, which spares the peer a disk that it does not ask for.
            if (server instanceof RedisServer redis && this != REDIS_FSYNC) {
                redis.ask(admin -> admin.configSet("appendonly", "no"));
            }
        }
        return deployment;
    }

    /** The work done so far, over all servers. Redis counts the commands inside a script too. */
    long work(Deployment deployment) throws SQLException {
        long total = 0;
        for (Server server : deployment.servers()) {
            total += switch (server) {
                case RedisServer _ -> redisFigure(server, "total_commands_processed");
                case SqlServer sql -> sqlWork(sql);
                default -> number(((Member) server).status(), "Received");
            };
        }
        return total;
    }

    static long redisFigure(Server server, String name) {
        return number(((RedisServer) server).ask(redis -> redis.info()), name);
    }

    private long sqlWork(SqlServer server) throws SQLException {
        String query = this == POSTGRESQL
                ? "SELECT 'writes', pg_snapshot_xmax(pg_current_snapshot())::text"
                : "SHOW GLOBAL STATUS LIKE 'Questions'";
        try (Connection connection = server.administer(BackendKind.NAME);
                Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(query)) {
            row.next();
            return Long.parseLong(row.getString(2));
        }
    }

    /** The number on the line that starts with this name and a colon. */
    static long number(String lines, String name) {
        Matcher line = Pattern.compile("(?m)^" + name + ":\\s*(\\d+)").matcher(lines);
        if (!line.find()) {
            throw new IllegalStateException("no " + name + " in " + lines);
        }
        return Long.parseLong(line.group(1));
    }
}
