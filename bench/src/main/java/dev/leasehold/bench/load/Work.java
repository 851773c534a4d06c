package dev.leasehold.bench.load;

import java.util.concurrent.atomic.AtomicLong;

/** Who locks what. The callers are spread over {@code pods}: sidecars for Leasehold, and clients for a peer. */
public record Work(int callers, int pods, Keys keys) {
    private static final AtomicLong NEW_KEYS = new AtomicLong();

    public enum Keys {
        OWN,
        NEW,
        ONE
    }

    public String key(int caller) {
        return switch (keys) {
            case OWN -> "own-" + caller;
            case NEW -> "new-" + NEW_KEYS.incrementAndGet();
            case ONE -> "hot";
        };
    }

    @Override
    public String toString() {
        if (callers == 1) {
            return "one caller";
        }
        return callers + " callers" + (pods > 1 ? " in " + pods + " pods" : "")
                + switch (keys) {
                    case OWN -> " on their own keys";
                    case NEW -> ", a new key every cycle";
                    case ONE -> " on one key";
                };
    }
}
