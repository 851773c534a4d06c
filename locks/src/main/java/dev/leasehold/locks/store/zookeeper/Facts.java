package dev.leasehold.locks.store.zookeeper;

import dev.leasehold.locks.store.Claim;
import dev.leasehold.locks.store.Operation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.zookeeper.Op;

/**
 * What a transaction is planned on. It may be stale or guessed, because the transaction fails unless it is true: only
 * its own batches change a live session's claims, so the version of the turn's node vouches for those.
 *
 * @param claims the paths of the session's claims that the operations name and that exist, by their numbers
 * @param versions the encoded versions of the records that the operations write and that exist, by their names
 */
record Facts(LastTurn turn, Map<Long, String> claims, Map<String, String> versions) {
    /** The last batch of a session, and the version that it left the turn's node at. */
    record LastTurn(String session, long number, int version) {}

    /** Whether {@link #guess} will do, which is so for the adds and removals of ordinary locking. */
    static boolean canGuess(List<Operation> operations) {
        return operations.stream().allMatch(operation -> switch (operation) {
            case Operation.Add _, Operation.Read _ -> true;
            case Operation.Remove remove -> remove.claim().token() != Claim.NO_TOKEN;
            case Operation.Put _, Operation.WriteRecord _ -> false;
        });
    }

    static Facts guess(Epoch epoch, LastTurn turn, List<Operation> operations) {
        Facts facts = new Facts(turn, new HashMap<>(), new HashMap<>());
        for (Claim claim : claimsOf(operations)) {
            facts.claims.put(claim.number(), ClaimNode.pathOf(epoch, claim));
        }
        return facts;
    }

    static Facts read(Call call, Epoch epoch, String session, List<Operation> operations) {
        List<Claim> claims = claimsOf(operations);
        List<String> buckets = claims.stream()
                .filter(claim -> claim.token() == Claim.NO_TOKEN)
                .map(claim -> epoch.bucketOf(claim.key()))
                .distinct()
                .toList();
        List<Claim> withTokens =
                claims.stream().filter(claim -> claim.token() != Claim.NO_TOKEN).toList();
        List<String> records = operations.stream()
                .<String>mapMulti((operation, names) -> {
                    if (operation instanceof Operation.WriteRecord write) {
                        names.accept(write.name());
                    }
                })
                .distinct()
                .toList();

        // The turn comes first, so that a batch which lands between the reads makes the transaction fail.
        List<Op> reads = new ArrayList<>(List.of(Op.getData(epoch.turn(session))));
        buckets.forEach(bucket -> reads.add(Op.getChildren(bucket)));
        withTokens.forEach(claim -> reads.add(Op.getData(ClaimNode.pathOf(epoch, claim))));
        records.forEach(name -> reads.add(Op.getChildren(epoch.layout().record(name))));
        Call.Answers answers = call.read(reads);

        // A member that lags may not have the session yet; then it has no claims either.
        Call.Node turn = answers.node(0);
        Facts facts = new Facts(
                turn == null
                        ? new LastTurn(session, 0, 0)
                        : new LastTurn(
                                session,
                                Long.parseLong(turn.text()),
                                turn.stat().getVersion()),
                new HashMap<>(),
                new HashMap<>());
        int next = 1;
        Map<String, String> pathsByStem = new HashMap<>();
        for (String bucket : buckets) {
            for (String name : answers.children(next++)) {
                String path = bucket + "/" + name;
                pathsByStem.put(path.substring(0, path.lastIndexOf('.') + 1), path);
            }
        }
        for (Claim claim : claims) {
            String listed = pathsByStem.get(ClaimNode.stem(epoch, claim));
            if (listed != null) {
                facts.claims.put(claim.number(), listed);
            }
        }
        for (Claim claim : withTokens) {
            if (answers.node(next++) != null) {
                facts.claims.put(claim.number(), ClaimNode.pathOf(epoch, claim));
            }
        }
        for (String name : records) {
            if (answers.exists(next) && answers.children(next).isEmpty()) {
                // A recursive deletion broke off here. Finishing it fails if the record has a version after all.
                call.write(List.of(Op.delete(epoch.layout().record(name), Call.ANY_VERSION)))
                        .await();
            }
            answers.children(next++).forEach(version -> facts.versions.put(name, version));
        }
        return facts;
    }

    private static List<Claim> claimsOf(List<Operation> operations) {
        return operations.stream()
                .map(Segment::existingClaimOf)
                .filter(Objects::nonNull)
                .toList();
    }
}
