package dev.leasehold.bench.peers;

import com.zaxxer.hikari.HikariDataSource;
import dev.leasehold.bench.load.Locks;
import dev.leasehold.bench.load.Threads;
import dev.leasehold.testbed.BackendKind;
import dev.leasehold.testbed.Deployment;
import dev.leasehold.testbed.sql.SqlServer;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import net.javacrumbs.shedlock.core.LockConfiguration;
import net.javacrumbs.shedlock.core.LockProvider;
import net.javacrumbs.shedlock.core.SimpleLock;
import net.javacrumbs.shedlock.provider.jdbctemplate.JdbcTemplateLockProvider;
import org.springframework.jdbc.core.JdbcTemplate;

/** ShedLock on the database's clock, over a HikariCP pool. */
public final class ShedLocks implements Locks {
    private static final int CONNECTIONS = 32;

    private final HikariDataSource pool = new HikariDataSource();
    private final LockProvider provider;

    public ShedLocks(SqlServer server) {
        Deployment.Login login = server.login().orElseThrow();
        pool.setJdbcUrl(server.jdbcUrl(BackendKind.NAME));
        pool.setUsername(login.username());
        pool.setPassword(login.password());
        JdbcTemplate jdbc = new JdbcTemplate(pool);
        pool.setMaximumPoolSize(CONNECTIONS);
        // Saves the two round trips that switch auto-commit off and on around each of ShedLock's transactions.
        pool.setAutoCommit(false);
        jdbc.execute("CREATE TABLE IF NOT EXISTS shedlock (name VARCHAR(64) PRIMARY KEY, lock_until TIMESTAMP(3) NULL,"
                + " locked_at TIMESTAMP(3) NULL, locked_by VARCHAR(255) NOT NULL); COMMIT");
        provider = new JdbcTemplateLockProvider(JdbcTemplateLockProvider.Configuration.builder()
                .withJdbcTemplate(jdbc)
                .usingDbTime()
                .build());
    }

    /** ShedLock cannot wait, so a caller that is refused asks again. */
    @Override
    public Caller caller() {
        return key -> {
            for (int pauseMillis = 0; ; pauseMillis = Math.min(20, 2 * pauseMillis + 1)) {
                Optional<SimpleLock> lock =
                        provider.lock(new LockConfiguration(Instant.now(), key, Duration.ofSeconds(30), Duration.ZERO));
                if (lock.isPresent()) {
                    return lock.get()::unlock;
                }
                Threads.sleep(Duration.ofMillis(pauseMillis));
            }
        };
    }

    @Override
    public void close() {
        pool.close();
    }
}
