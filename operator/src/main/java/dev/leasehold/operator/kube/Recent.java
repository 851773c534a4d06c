package dev.leasehold.operator.kube;

import java.util.LinkedHashMap;
import org.jspecify.annotations.Nullable;

/** A map that forgets what has gone unused for longest. It is for facts that only save work or time. */
public final class Recent<K, V> {
    private static final int CAPACITY = 10_000;

    private final LinkedHashMap<K, V> entries = new LinkedHashMap<>(16, 0.75f, true);

    public synchronized @Nullable V get(K key) {
        return entries.get(key);
    }

    public synchronized void put(K key, V value) {
        entries.put(key, value);
        if (entries.size() > CAPACITY) {
            entries.pollFirstEntry();
        }
    }
}
