package dev.leasehold.locks.store.zookeeper;

import dev.leasehold.locks.store.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.apache.zookeeper.AddWatchMode;
import org.apache.zookeeper.WatchedEvent;
import org.apache.zookeeper.Watcher;
import org.jspecify.annotations.Nullable;

/**
 * Watches the buckets in which this store has met another session's claim, so uncontended keys cause no events. The
 * watches are on the batches' connection, where a claim that is read after its watch was set cannot leave unreported.
 * They end with the connection, and the listener's next reads set them again.
 */
final class Notices {
    private static final int REMEMBERED_ARRIVALS = 2048;

    private volatile Store.@Nullable Listener listener;
    private volatile @Nullable Watch watch;

    void listen(Store.Listener listener) {
        this.listener = listener;
    }

    /** Takes effect before any read that is sent afterwards. */
    synchronized void watch(Call call, Epoch epoch, String bucket) {
        Store.Listener listening = listener;
        if (listening == null) {
            return;
        }
        Watch current = watch;
        if (current == null || !current.connection.equals(call.connection()) || !current.epoch.equals(epoch)) {
            current = new Watch(call.connection(), epoch, listening);
            // Unless the watch hears of the epoch's retirement, it would take the clearing away for departures.
            call.connection().watch(epoch.tripwire(), current, AddWatchMode.PERSISTENT);
            epoch.verify(call);
            watch = current;
        }
        if (current.buckets.add(bucket)) {
            call.connection().watch(bucket, current, AddWatchMode.PERSISTENT_RECURSIVE);
        }
    }

    /**
     * The nodes with these sequence numbers (from inclusive, to exclusive), if it saw every one of them arrive. That
     * spares listing a long queue to find the few claims that are new in it.
     */
    Optional<List<ClaimNode>> arrivals(String bucket, long from, long to) {
        Watch current = watch;
        List<ClaimNode> nodes = new ArrayList<>();
        for (long sequence = from; sequence < to; sequence++) {
            ClaimNode node = current == null ? null : current.arrivals.get(slot(bucket, sequence));
            if (node == null || node.sequence() != sequence || !node.bucket().equals(bucket)) {
                return Optional.empty();
            }
            nodes.add(node);
        }
        return Optional.of(nodes);
    }

    private static int slot(String bucket, long sequence) {
        return Math.floorMod(bucket.hashCode() * 257L + sequence, REMEMBERED_ARRIVALS);
    }

    private static final class Watch implements Watcher {
        final Connection connection;
        final Epoch epoch;
        final Set<String> buckets = ConcurrentHashMap.newKeySet();
        final AtomicReferenceArray<@Nullable ClaimNode> arrivals = new AtomicReferenceArray<>(REMEMBERED_ARRIVALS);
        private final Store.Listener listener;
        private final String tripwire;
        private boolean retired;

        Watch(Connection connection, Epoch epoch, Store.Listener listener) {
            this.connection = connection;
            this.epoch = epoch;
            this.listener = listener;
            this.tripwire = epoch.tripwire();
        }

        @Override
        public void process(WatchedEvent event) {
            String path = event.getPath();
            if (retired) {
                return;
            }
            if (event.getType() == Event.EventType.None || path.equals(tripwire)) {
                retired = true;
                listener.changed();
            } else if (buckets.contains(Layout.parentOf(path))) {
                ClaimNode node = ClaimNode.at(path);
                if (event.getType() == Event.EventType.NodeCreated) {
                    arrivals.set(slot(node.bucket(), node.sequence()), node);
                } else if (event.getType() == Event.EventType.NodeDeleted) {
                    listener.left(node.key(), node.token(epoch));
                }
            }
        }
    }
}
