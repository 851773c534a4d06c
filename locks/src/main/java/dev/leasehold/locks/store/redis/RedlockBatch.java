package dev.leasehold.locks.store.redis;

import dev.leasehold.locks.store.Claim;
import dev.leasehold.locks.store.Operation;
import dev.leasehold.locks.store.Result;
import dev.leasehold.locks.store.redis.RedlockRecords.Request;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Applies one batch on Redlock. It gathers operations into stages, each of which takes a few rounds however many it
 * has, and starts afresh where that would change the order on a key.
 */
final class RedlockBatch {
    private enum Stage {
        RECORDS,
        PUTS,
        REMOVALS,
        ADDS,
        LISTINGS
    }

    private final RedlockSession session;
    private final int nodes;
    private final RedlockReads reads;
    private final RedlockRecords records;
    private final List<Operation> operations;
    private final List<Result> results;
    private final Map<Stage, List<Integer>> gathered = new EnumMap<>(Stage.class);
    private final Map<String, Stage> latestOnKey = new HashMap<>();

    RedlockBatch(RedlockSession session, int nodes, List<Operation> operations) {
        this.session = session;
        this.nodes = nodes;
        this.operations = operations;
        reads = new RedlockReads(batch -> session.await(session.send(batch), Quorum.everyNode()));
        records = new RedlockRecords(session, reads);
        results = new ArrayList<>(Collections.nCopies(operations.size(), Result.Plain.DONE));
    }

    List<Result> apply() {
        for (int place = 0; place < operations.size(); place++) {
            Stage stage = stage(operations.get(place));
            Optional<String> key = Operations.keyOf(operations.get(place));
            if (key.map(latestOnKey::get)
                    .filter(latest -> latest.compareTo(stage) > 0)
                    .isPresent()) {
                applyGathered();
            }
            key.ifPresent(touched -> latestOnKey.put(touched, stage));
            gathered.computeIfAbsent(stage, _ -> new ArrayList<>()).add(place);
        }
        applyGathered();
        return results;
    }

    private void applyGathered() {
        applyRecords();
        if (!places(Stage.ADDS).isEmpty()) {
            contend();
        } else if (gathered.containsKey(Stage.PUTS) || gathered.containsKey(Stage.REMOVALS) || gathered.isEmpty()) {
            session.await(session.send(claims(Stage.PUTS), claims(Stage.REMOVALS), _ -> {}), Quorum.anyMajority());
        }
        if (gathered.containsKey(Stage.LISTINGS)) {
            answer(
                    Stage.LISTINGS,
                    reads.claims(places(Stage.LISTINGS).stream()
                            .map(place -> (Operation.Read) operations.get(place))
                            .toList()));
        }
        gathered.clear();
        latestOnKey.clear();
    }

    private void applyRecords() {
        Map<String, List<Request>> requests = new LinkedHashMap<>();
        for (int place : places(Stage.RECORDS)) {
            Operation operation = operations.get(place);
            if (operation instanceof Operation.ScanRecords scan) {
                results.set(place, records.scan(scan, nodes));
            } else {
                String name = operation instanceof Operation.WriteRecord write
                        ? write.name()
                        : ((Operation.ReadRecord) operation).name();
                requests.computeIfAbsent(name, _ -> new ArrayList<>())
                        .add(new Request(operation, result -> results.set(place, result)));
            }
        }
        records.apply(requests);
    }

    private void contend() {
        var contest = new RedlockContest(session, claims(Stage.PUTS), claims(Stage.REMOVALS), claims(Stage.ADDS), true);
        contest.finish(_ -> {}, Quorum.anyMajority());
        answer(
                Stage.ADDS,
                contest.results().stream()
                        .map(result -> result instanceof Result.Refused(List<Claim> head)
                                ? new Result.Refused(
                                        head.stream().map(RedlockKeys::shown).toList())
                                : result)
                        .toList());
    }

    private void answer(Stage stage, List<Result> answers) {
        IntStream.range(0, answers.size())
                .forEach(i -> results.set(places(stage).get(i), answers.get(i)));
    }

    private List<Integer> places(Stage stage) {
        return gathered.getOrDefault(stage, List.of());
    }

    private List<Claim> claims(Stage stage) {
        return places(stage).stream()
                .map(place -> RedlockKeys.stored(
                        Operations.claimOf(operations.get(place)).orElseThrow()))
                .toList();
    }

    private static Stage stage(Operation operation) {
        return switch (operation) {
            case Operation.WriteRecord _, Operation.ReadRecord _, Operation.ScanRecords _ -> Stage.RECORDS;
            case Operation.Put _ -> Stage.PUTS;
            case Operation.Remove _ -> Stage.REMOVALS;
            case Operation.Add _ -> Stage.ADDS;
            case Operation.Peek _, Operation.ListClaims _ -> Stage.LISTINGS;
        };
    }
}
