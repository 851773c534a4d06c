package dev.leasehold.locks.store.sql;

import static dev.leasehold.locks.store.StoreSession.TTL;
import static dev.leasehold.locks.store.StoreSession.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.leasehold.locks.settings.BackendSettings;
import dev.leasehold.locks.store.Claim;
import dev.leasehold.locks.store.Ids;
import dev.leasehold.locks.store.Operation;
import dev.leasehold.locks.store.Result;
import dev.leasehold.locks.store.Store;
import dev.leasehold.locks.store.StoreException;
import dev.leasehold.locks.store.StoreException.Reason;
import dev.leasehold.locks.store.StoreSession;
import dev.leasehold.testbed.BackendKind;
import dev.leasehold.testbed.Deployment;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

@ParameterizedClass(name = "on {0}", allowZeroInvocations = true)
@MethodSource(SqlServers.KINDS)
class SqlAccessTest extends SqlServers {
    @Parameter
    BackendKind kind;

    @Test
    void theDocumentedGrantsAreEnoughForEveryCall() {
        Sql sql = shared(kind).bare();
        sql.createTables();
        sql.grantAsDocumented();
        Store store = store(sql.settings());
        StoreSession first = new StoreSession(store);
        StoreSession second = new StoreSession(store);

        Claim held = first.add("key");
        Claim waiting = second.add("key");
        first.renew();
        Operation.WriteRecord created = write("value", "", "one", held);
        assertThat(first.apply(List.of(
                        new Operation.Put(held),
                        created,
                        write("value", created.version(), "two", held),
                        write("value", null, null, null),
                        new Operation.Remove(held))))
                .containsOnly(Result.Plain.DONE);
        assertThat(first.allClaims(10)).containsExactly(waiting);
        second.endThrough(store);
        assertThat(first.allClaims(10)).isEmpty();
        assertThat(store.open("", 1L << 52, TTL)).isNotEqualTo(first.epoch);
    }

    @Test
    void sidecarsThatStartTogetherCreateTheTablesAndAgreeOnAnEpoch() throws Exception {
        Sql sql = creatable("race_" + Ids.random());
        List<Callable<String>> starts = Stream.generate(() -> store(sql.settings()))
                .limit(6)
                .<Callable<String>>map(store -> () -> store.open("", 0, TTL))
                .toList();

        try (var threads = Executors.newCachedThreadPool()) {
            assertThat(threads.invokeAll(starts).stream().map(Future::resultNow).distinct())
                    .hasSize(1);
        }
    }

    @Test
    void aDatabaseNameIsTextAndNeverDriverProperties() {
        Sql sql = creatable("a/b?socketFactory=x&user=y;'锁 #" + Ids.random());

        assertThat(new StoreSession(store(sql.settings())).add("key").token()).isPositive();
        assertRefused(
                sql.with("leasehold\0options\0-c x=y", sql.login()).settings(), Reason.MISCONFIGURED, "NUL character");
    }

    @Test
    void aWrongPasswordIsNamedAndNotRepeated() {
        Sql sql = shared(kind);
        var wrong = new Deployment.Login(sql.login().username(), "not-the-password");

        StoreException refusal =
                assertRefused(sql.with(sql.database(), wrong).settings(), Reason.UNAUTHORIZED, "refused the login");

        assertThat(refusal).hasMessageNotContaining("not-the-password").hasNoCause();
    }

    @Test
    void aMissingPrivilegeIsNamed() {
        Sql sql = shared(kind).bare();
        sql.createTables();
        sql.grantAsDocumented();
        sql.execute("REVOKE INSERT ON leasehold_locks FROM " + sql.login().username());

        assertRefused(sql.settings(), Reason.UNAUTHORIZED, "leasehold_locks");
    }

    @Test
    void aTableWithoutTheNeededStorageIsRefused() {
        Sql sql = shared(kind).bare();
        sql.createTables();
        sql.grantAsDocumented();
        sql.execute("ALTER TABLE leasehold_epochs " + (sql.postgres() ? "SET LOGGED" : "ENGINE = MyISAM"));

        assertRefused(sql.settings(), Reason.MISCONFIGURED, "leasehold_epochs must be");
    }

    @Test
    void aLockInANewerFormatIsRefused() {
        Sql sql = creatable("newer_" + Ids.random());
        store(sql.settings()).open("", 0, TTL);
        sql.execute("UPDATE leasehold_locks SET format = format + 1");

        assertRefused(sql.settings(), Reason.NEWER_FORMAT, "upgrade");
    }

    /** An empty database in which the usual account may create tables. */
    private Sql creatable(String name) {
        Sql sql = shared(kind);
        sql.execute((sql.postgres()
                        ? "CREATE DATABASE \"%s\" OWNER %s"
                        : "CREATE DATABASE `%1$s`; GRANT SELECT, INSERT, UPDATE, DELETE, CREATE ON `%1$s`.* TO %2$s")
                .formatted(name, sql.login().username()));
        return sql.with(name, sql.login());
    }

    private StoreException assertRefused(BackendSettings settings, Reason reason, String words) {
        return assertThatExceptionOfType(StoreException.class)
                .isThrownBy(() -> store(settings).open("", 0, TTL))
                .withMessageContaining(words)
                .satisfies(refusal -> assertThat(refusal.reason()).isEqualTo(reason))
                .actual();
    }
}
