package dev.leasehold.locks.store.redis;

import static dev.leasehold.locks.settings.BackendSettings.RedisMode.CLUSTER;
import static dev.leasehold.locks.settings.BackendSettings.RedisMode.REDLOCK;
import static dev.leasehold.locks.settings.BackendSettings.RedisMode.SENTINEL;
import static dev.leasehold.locks.settings.BackendSettings.RedisMode.STANDALONE;
import static dev.leasehold.testbed.redis.RedisDeployments.DEFAULT_PROGRAM;
import static org.assertj.core.api.Assertions.assertThat;

import dev.leasehold.locks.engine.Outcome;
import dev.leasehold.locks.engine.Pod;
import dev.leasehold.locks.settings.BackendSettings;
import dev.leasehold.locks.settings.BackendSettings.RedisMode;
import dev.leasehold.locks.settings.LeasePolicy;
import dev.leasehold.testbed.Link;
import dev.leasehold.testbed.redis.IndependentServers;
import dev.leasehold.testbed.redis.ManagedPrimary;
import dev.leasehold.testbed.redis.RedisCluster;
import dev.leasehold.testbed.redis.RedisDeployment;
import dev.leasehold.testbed.redis.RedisDeployments;
import dev.leasehold.testbed.redis.RedisServer;
import dev.leasehold.testbed.redis.SentinelGroup;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real engines, while their servers restart, fail over, hang and forget. */
@Execution(ExecutionMode.CONCURRENT)
class RedisFaultTest extends RedisFixture {
    /** Leaves room for the three seconds that the servers take to notice a death, and for their election. */
    private static final Duration TTL_FOR_ELECTIONS = Duration.ofSeconds(21);

    private final int slot = RedisCluster.slotOf(lock.toString());
    private Duration ttl = Duration.ofSeconds(9);

    @ParameterizedTest(name = "wiped: {0}")
    @ValueSource(booleans = {true, false})
    void aHolderKeepsItsLeaseThroughARestartThatLosesData(boolean wiped) {
        var redis = closing(RedisDeployments.standalone(DEFAULT_PROGRAM));
        RedisServer server = redis.servers().getFirst();
        Rivalry rivalry = rivalry(STANDALONE, redis);

        if (wiped) {
            server.wipe();
        } else {
            server.truncateAppendOnlyFile();
        }
        server.start();

        rivalry.assertTheHolderKeepsTheKey();
    }

    @Test
    void aHolderThatIsCutOffDuringAWipeIsWaitedOut() {
        var redis = closing(RedisDeployments.standalone(DEFAULT_PROGRAM));
        List<Link> links = linksTo(redis);
        var rivalry = new Rivalry(pod("a", STANDALONE, ports(links)), pod("b", STANDALONE, redis.ports()));

        links.forEach(Link::swallow);
        redis.servers().getFirst().wipe();
        redis.servers().getFirst().start();

        rivalry.assertTheRivalTakesOverAfterThePromise();
    }

    @Test
    void sentinelPromotesAStaleReplicaWhileTheOldPrimaryLives() {
        ttl = TTL_FOR_ELECTIONS;
        SentinelGroup group = closing(RedisDeployments.sentinel());
        Pod holder = pod("a", SENTINEL, group.ports());
        var rivalry = new Rivalry(holder, pod("b", SENTINEL, group.ports()));

        group.primary().cutReplication();
        assertThat(holder.tryFor("on the old primary")).isInstanceOf(Outcome.NotNow.class);
        group.failOver();

        rivalry.assertTheHolderKeepsTheKey();
    }

    @Test
    @Tag("long")
    void sentinelReplacesADeadPrimary() {
        ttl = TTL_FOR_ELECTIONS;
        SentinelGroup group = closing(RedisDeployments.sentinel());
        Rivalry rivalry = rivalry(SENTINEL, group);

        group.primary().kill();

        rivalry.assertTheHolderKeepsTheKey();
    }

    @Test
    void aShardPromotesAStaleReplicaWhileTheOldPrimaryLives() {
        ttl = Duration.ofSeconds(15);
        RedisCluster cluster = closing(RedisDeployments.cluster());
        Pod holder = pod("a", CLUSTER, cluster.ports());
        var rivalry = new Rivalry(holder, pod("b", CLUSTER, cluster.ports()));

        cluster.primaryOf(slot).cutReplication();
        assertThat(holder.tryFor("on the old primary")).isInstanceOf(Outcome.NotNow.class);
        cluster.failOver(slot);

        rivalry.assertTheHolderKeepsTheKey();
    }

    @Test
    @Tag("long")
    void aShardReplacesADeadPrimaryThatWasTheOnlyConfiguredAddress() {
        ttl = TTL_FOR_ELECTIONS;
        RedisCluster cluster = closing(RedisDeployments.cluster());
        RedisServer primary = cluster.primaryOf(slot);
        var rivalry = new Rivalry(pod("a", CLUSTER, List.of(primary.port())), pod("b", CLUSTER, cluster.ports()));

        primary.kill();

        rivalry.assertTheHolderKeepsTheKey();
    }

    @Test
    void aHolderKeepsItsLeaseWhenItsSlotMigrates() {
        RedisCluster cluster = closing(RedisDeployments.cluster());
        Rivalry rivalry = rivalry(CLUSTER, cluster);
        RedisServer source = cluster.primaryOf(slot);

        cluster.migrate(slot);

        assertThat(cluster.primaryOf(slot)).isNotSameAs(source);
        rivalry.assertTheHolderKeepsTheKey();
    }

    @ParameterizedTest(name = "the holder follows the address: {0}")
    @ValueSource(booleans = {true, false})
    void aManagedPrimaryFailsOverToAReplicaThatNeverSawTheClaim(boolean follows) {
        ttl = Duration.ofSeconds(12);
        ManagedPrimary managed = closing(RedisDeployments.managed());
        List<Integer> holdersPorts =
                follows ? managed.ports() : List.of(managed.primary().port());
        Pod holder = pod("a", settings(STANDALONE, access(holdersPorts), 3));
        Pod rival = pod("b", settings(STANDALONE, access(managed.ports()), 3)).awaitOpen();
        RedisServer heir = managed.servers().get(1);
        Link nowhere = closing(new Link(managed.primary().port()));
        nowhere.cut();
        heir.ask(redis -> redis.replicaof("127.0.0.1", nowhere.port()));
        var rivalry = new Rivalry(holder, rival);
        assertThat(heir.<Boolean>ask(redis -> redis.exists(key("claims")))).isFalse();

        managed.failOver();

        if (follows) {
            rivalry.assertTheHolderKeepsTheKey();
        } else {
            rivalry.assertTheRivalTakesOverAfterThePromise();
        }
    }

    @Test
    void aRedlockHolderMovesToAnotherMajority() {
        var redlock = closing(new IndependentServers(5, DEFAULT_PROGRAM, null));
        List<Link> links = linksTo(redlock);
        Pod holder = pod("a", REDLOCK, ports(links)).awaitOpen();
        List<Link> rivalsLinks = linksTo(redlock);
        Pod rival = pod("b", REDLOCK, ports(rivalsLinks));
        awaitAllVoting(redlock);
        links.subList(3, 5).forEach(Link::cut);
        var rivalry = new Rivalry(holder, rival);

        links.subList(3, 5).forEach(Link::heal);
        links.subList(0, 2).forEach(Link::cut);
        rivalry.awaitRenewals(2);
        // Only nodes 4 and 5 can now keep the rival out.
        redlock.servers().subList(0, 2).forEach(node -> node.ask(redis -> redis.del(key("claims"))));
        rivalsLinks.get(2).cut();

        rivalry.assertTheHolderKeepsTheKey();
    }

    @Test
    void aWipedRedlockNodeDoesNotHelpARivalPastAHolderThatIsCutOff() {
        var redlock = closing(new IndependentServers(5, DEFAULT_PROGRAM, null));
        List<Link> links = linksTo(redlock);
        Pod holder = pod("a", REDLOCK, ports(links)).awaitOpen();
        Pod rival = pod("b", REDLOCK, redlock.ports());
        awaitAllVoting(redlock);
        links.subList(3, 5).forEach(Link::cut);
        var rivalry = new Rivalry(holder, rival);

        links.forEach(Link::cut);
        redlock.servers().get(2).wipe();
        redlock.servers().get(2).start();

        rivalry.assertTheRivalTakesOverAfterThePromise();
    }

    @Test
    void aRedlockHolderKeepsItsLeaseWhileEveryNodeIsWipedInTurn() {
        var redlock = closing(RedisDeployments.redlock());
        Rivalry rivalry = rivalry(REDLOCK, redlock);

        for (RedisServer node : redlock.servers()) {
            node.wipe();
            node.start();
            patiently().until(() -> node.ask(redis -> redis.hexists(key("state"), "sessions")));
        }

        rivalry.assertTheHolderKeepsTheKey();
    }

    @Test
    void redlockWorksWithOneNodeHungAndLeavesNoClaimWithTwo() {
        var redlock = closing(RedisDeployments.redlock());
        Pod pod = pod("a", REDLOCK, redlock.ports()).awaitOpen();
        awaitAllVoting(redlock);

        redlock.servers().get(0).pause();
        IntStream.range(0, 200).forEach(i -> pod.release(Pod.granted(pod.tryFor("key " + i))));
        redlock.servers().get(1).pause();

        assertThat(pod.tryFor("key")).isInstanceOf(Outcome.NotNow.class);
        patiently().until(() -> claims(redlock, 2) == 0);
        assertThat(pod.unavailable().reason()).isEqualTo("no-majority");
        redlock.servers().forEach(RedisServer::resume);
        pod.release(pod.acquire("key"));
        patiently().until(() -> claims(redlock, 0) + claims(redlock, 1) + claims(redlock, 2) == 0);
    }

    @Test
    void aRefusalNamesItsCauseAndEndsWhenTheServerIsMended() {
        var redis = closing(RedisDeployments.standalone(DEFAULT_PROGRAM));
        RedisServer server = redis.servers().getFirst();
        server.ask(admin -> admin.configSet("maxmemory-policy", "allkeys-lru"));
        Pod pod = pod("a", STANDALONE, redis.ports());

        assertThat(pod.tryFor("key")).isInstanceOfSatisfying(Outcome.NotNow.class, refusal -> {
            assertThat(refusal.why().reason()).isEqualTo("misconfigured");
            assertThat(refusal.why().detail()).contains("allkeys-lru", "noeviction");
        });

        server.ask(admin -> admin.configSet("maxmemory-policy", "noeviction"));
        assertThat(pod.acquire("key").token()).isPositive();
    }

    private Rivalry rivalry(RedisMode mode, RedisDeployment deployment) {
        return new Rivalry(pod("a", mode, deployment.ports()), pod("b", mode, deployment.ports()));
    }

    private Pod pod(String name, RedisMode mode, List<Integer> ports) {
        return pod(name, settings(mode, ports));
    }

    private Pod pod(String name, BackendSettings settings) {
        return closing(new Pod(name, lock, settings, LeasePolicy.mutex(ttl)));
    }

    /** A node that was slow to start is admitted late. */
    private void awaitAllVoting(IndependentServers redlock) {
        patiently()
                .until(() -> redlock.servers().stream()
                        .map(node -> node.ask(redis -> redis.hgetAll(key("state"))))
                        .allMatch(state -> state.containsKey("sessions") && !state.containsKey("late")));
    }

    private long claims(IndependentServers redlock, int node) {
        return redlock.servers().get(node).ask(redis -> redis.zcard(key("claims")));
    }
}
