package dev.leasehold.locks.store;

import static dev.leasehold.locks.store.Operation.WriteRecord.ABSENT;
import static dev.leasehold.locks.store.Result.Plain.CONFLICT;
import static dev.leasehold.locks.store.Result.Plain.DONE;
import static dev.leasehold.locks.store.Result.Plain.GUARD_GONE;
import static dev.leasehold.locks.store.StoreSession.write;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.leasehold.locks.store.Operation.WriteRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RecordContractTest extends StoreContract {
    private static final String NAME = "value/key";

    private StoreSession session;

    @BeforeEach
    void join() {
        session = new StoreSession(store);
    }

    @Test
    void aRecordIsReadWithItsVersionAndTheStoresClock() {
        assertThat(session.read(NAME)).isEmpty();
        WriteRecord write = write(NAME, ABSENT, "one", null);
        var other = new StoreSession(elsewhere());
        long before = System.currentTimeMillis();

        assertThat(session.apply(write)).isEqualTo(DONE);
        long written = System.currentTimeMillis();
        var read = (Result.Records) other.apply(new Operation.ReadRecord(NAME));

        assertThat(read.storeMillis()).isBetween(written, System.currentTimeMillis() + 1);
        assertThat(read.records()).singleElement().satisfies(record -> {
            assertThat(record.name()).isEqualTo(NAME);
            assertThat(record.version()).isEqualTo(write.version());
            assertThat(record.value()).isEqualTo(write.value());
            assertThat(record.storeMillis()).isBetween(before, written + 1);
        });
    }

    @Test
    void aWriteNeedsTheExpectedVersion() {
        WriteRecord first = write(NAME, ABSENT, "first", null);
        assertThat(session.apply(write(NAME, Ids.random(), "early", null))).isEqualTo(CONFLICT);
        assertThat(session.apply(first)).isEqualTo(DONE);

        assertThat(session.apply(write(NAME, ABSENT, "again", null))).isEqualTo(CONFLICT);
        assertThat(session.apply(write(NAME, Ids.random(), "wrong", null))).isEqualTo(CONFLICT);
        assertThat(values(NAME)).containsExactly("first");
        assertThat(session.apply(write(NAME, first.version(), "second", null))).isEqualTo(DONE);
        assertThat(session.apply(write(NAME, first.version(), "stale", null))).isEqualTo(CONFLICT);
        assertThat(values(NAME)).containsExactly("second");
        assertThat(session.apply(write(NAME, null, "any", null))).isEqualTo(DONE);
        assertThat(values(NAME)).containsExactly("any");
    }

    @Test
    void aDeletedRecordIsAbsentAndItsVersionNeverMatchesAgain() {
        WriteRecord first = write(NAME, null, "first", null);
        session.apply(first);

        assertThat(session.apply(write(NAME, Ids.random(), null, null))).isEqualTo(CONFLICT);
        assertThat(session.apply(write(NAME, first.version(), null, null))).isEqualTo(DONE);
        assertThat(values(NAME)).isEmpty();
        assertThat(scan("value/")).isEmpty();
        assertThat(session.apply(write(NAME, null, null, null))).isEqualTo(DONE);
        assertThat(session.apply(write(NAME, ABSENT, "new", null))).isEqualTo(DONE);
        assertThat(session.apply(write(NAME, first.version(), "stale", null))).isEqualTo(CONFLICT);
    }

    @Test
    void anEmptyValueIsNotADeletion() {
        session.apply(write(NAME, ABSENT, "", null));

        assertThat(values(NAME)).containsExactly("");
    }

    @Test
    void writesOfOneBatchTakeEffectInOrderAndFailAlone() {
        WriteRecord first = write(NAME, ABSENT, "first", null);

        List<Result> results = session.apply(List.of(
                first,
                write(NAME, ABSENT, "late", null),
                write(NAME, first.version(), "second", null),
                new Operation.ReadRecord(NAME),
                write(NAME, null, "third", null),
                session.adding("key")));

        assertThat(results).startsWith(DONE, CONFLICT, DONE);
        assertThat(((Result.Records) results.get(3)).records().getFirst().value())
                .asString(UTF_8)
                .isEqualTo("second");
        assertThat(values(NAME)).containsExactly("third");
        assertThat(session.queue("key")).hasSize(1);
    }

    @Test
    void ofRacingWritesOfOneVersionAtMostOneIsDone() throws InterruptedException {
        List<StoreSession> racers = List.of(session, new StoreSession(elsewhere()), new StoreSession(elsewhere()));
        try (var threads = Executors.newCachedThreadPool()) {
            for (int round = 0; round < 10; round++) {
                WriteRecord start = write("value/" + round, null, "start", null);
                session.apply(start);
                List<Callable<Result>> writes = racers.stream()
                        .<Callable<Result>>map(
                                racer -> () -> racer.apply(write(start.name(), start.version(), racer.id, null)))
                        .toList();

                List<Future<Result>> outcomes = threads.invokeAll(writes);

                List<String> winners = IntStream.range(0, racers.size())
                        .filter(i -> outcomes.get(i).state() == Future.State.SUCCESS
                                && outcomes.get(i).resultNow() == DONE)
                        .mapToObj(i -> racers.get(i).id)
                        .toList();
                // Without order, racers may split the servers between them so that none wins.
                if (!winners.isEmpty() || keepsOrder()) {
                    assertThat(winners).isEqualTo(values(start.name()));
                }
            }
        }
    }

    @Test
    void aGuardedWriteNeedsItsClaim() {
        Claim guard = session.add("key");
        assertThat(session.apply(write(NAME, null, "held", guard))).isEqualTo(DONE);
        assertThat(session.apply(write(NAME, ABSENT, "held", guard))).isEqualTo(CONFLICT);
        session.remove(guard);
        session.add("key");

        assertThat(session.apply(write(NAME, null, "stale", guard))).isEqualTo(GUARD_GONE);
        assertThat(session.apply(write(NAME, null, null, guard))).isEqualTo(GUARD_GONE);
        assertThat(session.apply(write(NAME, Ids.random(), "stale", guard))).isEqualTo(GUARD_GONE);
        assertThat(values(NAME)).containsExactly("held");
    }

    @Test
    void aGuardedWriteAndTheRemovalOfItsGuardKeepTheirOrder() {
        Claim guard = session.add("another key");

        List<Result> results = session.apply(List.of(
                write(NAME, null, "before", guard), new Operation.Remove(guard), write(NAME, null, "after", guard)));

        assertThat(results).containsExactly(DONE, DONE, GUARD_GONE);
        assertThat(values(NAME)).containsExactly("before");
    }

    @Test
    void namesAreComparedExactly() {
        List<String> names = Stream.concat(
                        ODD_TEXTS.stream(), Stream.of("", "n".repeat(594), "n".repeat(593) + "o", "锁".repeat(198)))
                .map(text -> "value/" + text)
                .toList();

        assertThat(session.apply(names.stream()
                        .map(name -> write(name, ABSENT, name, null))
                        .toList()))
                .containsOnly(DONE);

        names.forEach(name -> assertThat(values(name)).containsExactly(name));
        assertThat(scan("value/")).containsExactlyInAnyOrderElementsOf(names);
    }

    @Test
    void aNameNeedsNoPrefix() {
        session.apply(write("schedule", ABSENT, "v", null));

        assertThat(values("schedule")).containsExactly("v");
        assertThat(scan("schedule/")).isEmpty();
    }

    @Test
    void theLargestBatchOfTheLargestValuesIsWrittenAndRead() {
        var random = new Random(1);
        List<WriteRecord> writes = new ArrayList<>();
        for (int i = 0; i < Turn.MAX_VALUE_BYTES / WriteRecord.MAX_VALUE_BYTES; i++) {
            byte[] value = new byte[WriteRecord.MAX_VALUE_BYTES];
            random.nextBytes(value);
            writes.add(new WriteRecord("value/" + i, ABSENT, Ids.random(), value, null));
        }
        List<Operation> batch = new ArrayList<>(writes);
        while (batch.size() < Turn.MAX_OPERATIONS) {
            String key = "%512d".formatted(batch.size());
            batch.add(new Operation.Add(new Claim(key, session.id, batch.size(), 0, "d".repeat(1024)), 0, false));
        }

        assertThat(session.apply(batch).subList(0, writes.size())).containsOnly(DONE);
        List<Result> read = session.apply(writes.stream()
                .map(write -> new Operation.ReadRecord(write.name()))
                .toList());

        for (int i = 0; i < writes.size(); i++) {
            assertThat(((Result.Records) read.get(i)).records().getFirst().value())
                    .isEqualTo(writes.get(i).value());
        }
    }

    @Test
    void aScanFindsEveryRecordOfItsPrefixAndNoOther() {
        List<String> names = IntStream.range(0, 1250).mapToObj(i -> "hold/" + i).toList();
        for (int from = 0; from < names.size(); from += 250) {
            session.apply(names.subList(from, from + 250).stream()
                    .map(name -> write(name, null, "v", null))
                    .toList());
        }
        session.apply(Stream.of("holder/1", "hol/1", "hold", "value/hold/1")
                .map(name -> write(name, null, "v", null))
                .toList());

        assertThat(scan("hold/").stream().distinct().sorted())
                .isEqualTo(names.stream().sorted().toList());
    }

    private List<String> values(String name) {
        return session.read(name).stream()
                .map(record -> new String(record.value(), UTF_8))
                .toList();
    }

    private List<String> scan(String prefix) {
        List<String> names = new ArrayList<>();
        String cursor = "";
        do {
            var page = (Result.Records) session.apply(new Operation.ScanRecords(prefix, cursor));
            assertThat(page.records()).hasSizeLessThan(1000);
            page.records().forEach(record -> names.add(record.name()));
            cursor = page.cursor();
        } while (!cursor.isEmpty());
        return names;
    }
}
