package dev.leasehold.locks.store.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.leasehold.locks.store.Claim;
import dev.leasehold.locks.store.Ids;
import dev.leasehold.locks.store.Store;
import dev.leasehold.locks.store.StoreSession;
import dev.leasehold.testbed.BackendKind;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class PostgresNoticesTest extends SqlServers {
    private final BlockingQueue<String> heard = new LinkedBlockingQueue<>();

    @Test
    void aNoticeFromSomeoneWhoDoesNotKnowTheEpochReportsNoDeparture() throws InterruptedException {
        Sql sql = shared(BackendKind.POSTGRESQL);
        StoreSession holder = new StoreSession(store(sql.settings()));
        StoreSession waiter = new StoreSession(store(sql.settings()));
        Claim held = holder.add("k");
        waiter.add("k");
        waiter.store.listen(new Store.Listener() {
            @Override
            public void left(String key, long token) {
                heard.add(key + " " + token);
            }

            @Override
            public void changed() {
                heard.add("changed");
            }
        });
        assertThat(next()).isEqualTo("changed");

        String channel = PostgresNotices.channel(new LockRows(new Postgres(), "leasehold/" + lock));
        String message = held.token() + " 6b";
        for (String guess : new String[] {"", Ids.random()}) {
            sql.execute("NOTIFY " + channel + ", '" + PostgresNotices.signature(guess, message) + " " + message + "'");
            assertThat(next()).isEqualTo("changed");
        }

        holder.remove(held);
        assertThat(next()).isEqualTo("k " + held.token());
    }

    private String next() throws InterruptedException {
        return heard.poll(1, TimeUnit.MINUTES);
    }
}
