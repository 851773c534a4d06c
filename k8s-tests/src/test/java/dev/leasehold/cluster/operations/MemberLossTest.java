package dev.leasehold.cluster.operations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.leasehold.cluster.ClusterTest;
import dev.leasehold.cluster.Sandbox;
import java.util.List;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Provisioned groups under load, with the default ttl. */
@ClusterTest
@Order(1)
class MemberLossTest {
    static final String SENTINEL = "{backend: {redis: {mode: sentinel}}}";
    private static final String REDLOCK = "{backend: {redis: {mode: redlock}}}";
    private static final String ZOOKEEPER = "{backend: {zookeeper: {}}}";

    /** Grants resume while the member is away, and the holder keeps its lease, also when the member returns empty. */
    private static void loseAndReplace(String member, Members members, Contest contest) {
        members.remove(List.of(member));
        contest.awaitATtlOfTurns();
        contest.assertUndisturbed();
        members.wipe(List.of(member));
        members.bringBack();
        contest.assertUndisturbed();
    }

    @Test
    void sentinelSurvivesItsPrimaryAndThenAllItsPods(Sandbox sandbox) {
        Contest contest = new Contest(sandbox, SENTINEL);
        Members members = new Members(sandbox, "leasehold-sentinel");
        members.awaitReady();
        String first = members.primary(members.names().getFirst());
        members.redis(first, "set marker kept");

        loseAndReplace(first, members, contest);
        String second = members.awaitPrimaryOtherThan(first, first);

        // The Sentinels still name the member that comes back empty.
        members.remove(members.names());
        members.wipe(List.of(second));
        members.bringBack();

        String third = members.awaitPrimaryOtherThan(second, first);
        members.awaitOnlyPrimary(third);
        assertThat(members.names())
                .allMatch(member -> members.redis(member, "get marker").equals("kept"));
        contest.awaitTurns();
    }

    @Test
    void redlockSurvivesAMember(Sandbox sandbox) {
        Contest contest = new Contest(sandbox, REDLOCK);
        Members members = new Members(sandbox, "leasehold-redlock");
        members.awaitReady();

        loseAndReplace(members.names().getFirst(), members, contest);
    }

    @Test
    void zooKeeperSurvivesItsLeaderAndThenNewAddressesAndAWipe(Sandbox sandbox) {
        Contest contest = new Contest(sandbox, ZOOKEEPER);
        Members members = new Members(sandbox, "leasehold-zookeeper");
        members.awaitReady();

        loseAndReplace(members.zooKeeperLeader(), members, contest);

        members.remove(members.names());
        sandbox.kubectl("delete", "services", "--all");
        members.bringBack();
        contest.awaitTurns();

        members.remove(members.names());
        members.wipe(members.names());
        members.bringBack();
        contest.awaitTurns();
    }

    @Tag("long")
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"sentinel|" + SENTINEL, "redlock|" + REDLOCK, "zookeeper|" + ZOOKEEPER})
    void aGroupSurvivesEachMemberInTurn(String backend, String spec, Sandbox sandbox) {
        Contest contest = new Contest(sandbox, spec);
        Members members = new Members(sandbox, "leasehold-" + backend);
        members.awaitReady();

        for (String member : members.names()) {
            loseAndReplace(member, members, contest);
            // A Redlock member that came back empty counts again only after a ttl.
            contest.awaitATtlOfTurns();
        }
    }
}
