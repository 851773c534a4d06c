package dev.leasehold.locks.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.List;

/** A session on a store, driven by hand as an engine would drive it. */
public final class StoreSession {
    public static final Duration TTL = Duration.ofSeconds(5);

    public final Store store;
    public final String epoch;
    public final String id = Ids.random();
    private long turns;
    private long claims;

    /** Joins the current epoch. */
    public StoreSession(Store store) {
        this(store, store.open("", 0, TTL));
    }

    public StoreSession(Store store, String epoch) {
        this.store = store;
        this.epoch = epoch;
        store.join(epoch, id, "details of " + id, System.currentTimeMillis());
    }

    public static Operation.WriteRecord write(String name, String expected, String value, Claim guard) {
        return new Operation.WriteRecord(
                name, expected, Ids.random(), value == null ? null : value.getBytes(UTF_8), guard);
    }

    public List<Result> apply(List<? extends Operation> operations) {
        return store.apply(new Turn(epoch, id, ++turns), List.copyOf(operations));
    }

    public Result apply(Operation operation) {
        return apply(List.of(operation)).getFirst();
    }

    /** A claim that is not in the store yet. */
    public Claim claim(String key) {
        return new Claim(key, id, ++claims, Claim.NO_TOKEN, "claim " + claims);
    }

    public Operation.Add adding(String key) {
        return new Operation.Add(claim(key), 0, false);
    }

    public Claim add(String key) {
        return add(claim(key));
    }

    public Claim add(Claim claim) {
        return claim.withToken(((Result.Added) apply(new Operation.Add(claim, 0, false))).token());
    }

    public Result remove(Claim claim) {
        return apply(new Operation.Remove(claim));
    }

    public List<Claim> queue(String key) {
        return ((Result.Claims) apply(new Operation.Peek(key, 1000))).claims();
    }

    public List<Claim> allClaims(int limit) {
        return ((Result.Claims) apply(new Operation.ListClaims(limit))).claims();
    }

    public List<StoredRecord> read(String name) {
        return ((Result.Records) apply(new Operation.ReadRecord(name))).records();
    }

    public Survey renew() {
        return store.renew(epoch, id, System.currentTimeMillis());
    }

    public Survey.Session in(Survey survey) {
        return survey.sessions().stream()
                .filter(session -> session.id().equals(id))
                .findFirst()
                .orElseThrow();
    }

    /** Ends the session as a sweeper on that store would. */
    public void endThrough(Store sweeper) {
        sweeper.end(epoch, id, in(sweeper.survey(epoch)).pulse());
    }
}
