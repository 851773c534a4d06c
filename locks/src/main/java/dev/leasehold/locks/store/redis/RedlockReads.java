package dev.leasehold.locks.store.redis;

import dev.leasehold.locks.store.Claim;
import dev.leasehold.locks.store.Operation;
import dev.leasehold.locks.store.Result;
import dev.leasehold.locks.store.StoredRecord;
import dev.leasehold.locks.store.redis.RedlockLane.Answer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Merges what the nodes say, for a session or an onlooker. */
final class RedlockReads {
    /** Where a scan stands. It goes through the nodes in turn; {@code scanned} has a bit for each that it has finished. */
    private record Cursor(int node, long scanned, String onNode) {
        static Cursor parse(String text) {
            String[] parts = (text.isEmpty() ? "0 0 " : text).split(" ", 3);
            return new Cursor(Integer.parseInt(parts[0]), Long.parseLong(parts[1]), parts[2]);
        }

        String format(int nodes) {
            return node == nodes ? "" : node + " " + scanned + " " + onNode;
        }

        boolean hasScanned(int other) {
            return (scanned >> other & 1) == 1;
        }
    }

    private final Function<Batch, Tally<Answer>> ask;

    /** {@code ask} sends a batch to every node, and waits for those that are well. */
    RedlockReads(Function<Batch, Tally<Answer>> ask) {
        this.ask = ask;
    }

    /** Answers {@link Operation.Peek} and {@link Operation.ListClaims}, in one round. */
    List<Result> claims(List<Operation.Read> reads) {
        var batch = new Batch();
        reads.forEach(read -> batch.read(
                read instanceof Operation.Peek(String key, int limit)
                        ? new Operation.Peek(RedlockKeys.stored(key), limit)
                        : read));
        Tally<Answer> tally = ask.apply(batch);
        return IntStream.range(0, reads.size())
                .mapToObj(place -> merge(tally, place, limit(reads.get(place))))
                .toList();
    }

    /** The copies of each record, in one round. */
    List<RecordCopies> records(List<String> names) {
        var batch = new Batch();
        names.forEach(name -> batch.read(new Operation.ReadRecord(name)));
        return RecordCopies.read(names, ask.apply(batch));
    }

    /** A page has each record's latest copy. {@code seen} is shown the copies, those of deleted records too. */
    Result.Records scan(Operation.ScanRecords scan, Consumer<List<RecordCopies>> seen) {
        Cursor cursor = Cursor.parse(scan.cursor());
        var batch = new Batch();
        batch.read(new Operation.ScanRecords(scan.prefix(), cursor.onNode()));
        Tally<Answer> pages = ask.apply(batch);
        long storeMillis = RecordCopies.clocks(pages, 0).getMin();
        Answer answer = pages.answers().get(cursor.node());
        if (answer == null) {
            return new Result.Records(
                    List.of(), storeMillis, new Cursor(cursor.node() + 1, cursor.scanned(), "").format(pages.nodes()));
        }
        Result.Records page = Replies.records(answer.items().getFirst());
        List<RecordCopies> fresh = records(
                        page.records().stream().map(StoredRecord::name).toList())
                .stream()
                .filter(copies -> copies.byNode().keySet().stream().noneMatch(cursor::hasScanned))
                .toList();
        seen.accept(fresh);
        Cursor next = page.cursor().isEmpty()
                ? new Cursor(cursor.node() + 1, cursor.scanned() | 1L << cursor.node(), "")
                : new Cursor(cursor.node(), cursor.scanned(), page.cursor());
        return new Result.Records(
                fresh.stream().flatMap(copies -> copies.latest().stream()).toList(),
                storeMillis,
                next.format(pages.nodes()));
    }

    /**
     * Leaves out a claim that so many voters lack that it cannot be held. Of its forms it takes the commonest, since a
     * node that lags still has the token that it offered.
     */
    private static Result merge(Tally<Answer> tally, int place, int limit) {
        record Name(String key, String session, long number) {}
        Map<Name, List<Claim>> copies = new HashMap<>();
        for (Answer answer : tally.votes().values()) {
            for (Claim claim : Replies.claims(answer.items().get(place))) {
                copies.computeIfAbsent(new Name(claim.key(), claim.session(), claim.number()), _ -> new ArrayList<>())
                        .add(claim);
            }
        }
        return new Result.Claims(copies.values().stream()
                .filter(forms -> !tally.isBlockedBy(tally.votes().size() - forms.size()))
                .map(forms ->
                        Collections.max(forms, Comparator.comparingInt(form -> Collections.frequency(forms, form))))
                .filter(RedlockKeys::isUsers)
                .map(RedlockKeys::shown)
                .sorted(Comparator.comparing(Claim::key).thenComparingLong(Claim::token))
                .limit(limit)
                .toList());
    }

    private static int limit(Operation.Read read) {
        return read instanceof Operation.Peek peek ? peek.limit() : ((Operation.ListClaims) read).limit();
    }
}
