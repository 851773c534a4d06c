package dev.leasehold.locks.store.zookeeper;

import dev.leasehold.locks.store.Claim;
import dev.leasehold.locks.store.Operation;
import dev.leasehold.locks.store.Result;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Gatherers;
import org.apache.zookeeper.Op;

/** Reads queues for some operations: first the names in a bucket, then the details of the claims that matter. */
final class QueueReader {
    private static final int BUCKETS_AT_ONCE = 128;

    private record Listing(Call.Answers answers, int index) {}

    private final Call call;
    private final Epoch epoch;
    private final List<? extends Operation> operations;
    private final Map<String, Listing> listings = new HashMap<>();

    /** Sends the listings that the operations are sure to need, without waiting. */
    QueueReader(Call call, Epoch epoch, List<? extends Operation> operations) {
        this.call = call;
        this.epoch = epoch;
        this.operations = operations;
        List<String> keys = new ArrayList<>();
        for (Operation operation : operations) {
            if (operation instanceof Operation.Peek peek) {
                keys.add(peek.key());
            } else if (operation instanceof Operation.Add add && add.knownUpTo() < epoch.base()) {
                keys.add(add.claim().key());
            }
        }
        sendListings(keys);
    }

    /**
     * The results of the adds, by the index of the operation. It also has the buckets watched in which an add or a peek
     * meets another session's claim, before that claim is read.
     */
    Map<Integer, Result> placesOf(Map<Integer, ClaimNode> added, String session, Notices notices) {
        // A transaction's adds are consecutive, so only the first of each key can have strangers just ahead.
        Map<Integer, List<ClaimNode>> candidates = new HashMap<>();
        Map<Integer, String> toList = new HashMap<>();
        Set<String> keys = new HashSet<>();
        new TreeMap<>(added).forEach((index, node) -> {
            var add = (Operation.Add) operations.get(index);
            String key = add.claim().key();
            if (!keys.add(key)) {
                return;
            }
            long firstUnknown = add.knownUpTo() - epoch.base() + 1;
            if (firstUnknown <= 0) {
                toList.put(index, key);
            } else {
                notices.arrivals(node.bucket(), firstUnknown, node.sequence())
                        .ifPresentOrElse(nodes -> candidates.put(index, nodes), () -> toList.put(index, key));
            }
        });
        sendListings(List.copyOf(toList.values()));
        toList.forEach((index, key) -> candidates.put(index, queue(key)));

        Map<Integer, List<ClaimNode>> strangers = new HashMap<>();
        added.forEach((index, own) -> {
            long knownUpTo = ((Operation.Add) operations.get(index)).knownUpTo();
            List<ClaimNode> ahead = candidates.getOrDefault(index, List.of()).stream()
                    .filter(node -> node.sequence() < own.sequence() && node.token(epoch) > knownUpTo)
                    .filter(node -> node.encodedKey().equals(own.encodedKey()))
                    .filter(node -> !node.session().equals(session))
                    .toList();
            if (!ahead.isEmpty()) {
                strangers.put(index, ahead);
                notices.watch(call, epoch, own.bucket());
            }
        });
        for (Operation operation : operations) {
            if (operation instanceof Operation.Peek peek
                    && queue(peek.key()).stream()
                            .anyMatch(node -> !node.session().equals(session))) {
                notices.watch(call, epoch, epoch.bucketOf(peek.key()));
            }
        }

        Map<ClaimNode, Claim> claims =
                fetch(strangers.values().stream().flatMap(List::stream).toList());
        Map<Integer, Result> results = new HashMap<>();
        added.forEach((index, own) -> results.put(
                index,
                new Result.Added(own.token(epoch), stillThere(strangers.getOrDefault(index, List.of()), claims))));
        return results;
    }

    Result peek(Operation.Peek peek) {
        return new Result.Claims(first(peek.limit(), queue(peek.key())));
    }

    Result list(int limit) {
        List<List<String>> rounds = call.children(epoch.claims()).stream()
                .sorted()
                .map(bucket -> epoch.claims() + "/" + bucket)
                .gather(Gatherers.windowFixed(BUCKETS_AT_ONCE))
                .toList();
        List<Claim> claims = new ArrayList<>();
        for (int i = 0; i < rounds.size() && claims.size() < limit; i++) {
            List<ClaimNode> nodes = new ArrayList<>(ClaimNode.listAll(call, rounds.get(i)));
            nodes.sort(Comparator.comparing(ClaimNode::encodedKey).thenComparing(ClaimNode.QUEUE_ORDER));
            claims.addAll(first(limit - claims.size(), nodes));
        }
        epoch.verify(call);
        return new Result.Claims(claims);
    }

    private void sendListings(List<String> keys) {
        List<String> buckets = keys.stream()
                .map(epoch::bucketOf)
                .distinct()
                .filter(bucket -> !listings.containsKey(bucket))
                .toList();
        Call.Answers answers =
                epoch.read(call, buckets.stream().map(Op::getChildren).toList());
        for (int i = 0; i < buckets.size(); i++) {
            listings.put(buckets.get(i), new Listing(answers, i));
        }
    }

    private List<ClaimNode> queue(String key) {
        Listing listing = Objects.requireNonNull(listings.get(epoch.bucketOf(key)));
        return ClaimNode.queue(epoch, key, listing.answers().children(listing.index()));
    }

    /** Those that have left since the listing make room for later ones, so a short answer means a short queue. */
    private List<Claim> first(int limit, List<ClaimNode> nodes) {
        List<Claim> claims = new ArrayList<>();
        for (int from = 0; from < nodes.size() && claims.size() < limit; ) {
            List<ClaimNode> next = nodes.subList(from, from + Math.min(nodes.size() - from, limit - claims.size()));
            claims.addAll(stillThere(next, fetch(next)));
            from += next.size();
        }
        return claims;
    }

    private Map<ClaimNode, Claim> fetch(List<ClaimNode> nodes) {
        Call.Answers answers = epoch.read(
                call, nodes.stream().map(node -> Op.getData(node.path())).toList());
        Map<ClaimNode, Claim> claims = new HashMap<>();
        for (int i = 0; i < nodes.size(); i++) {
            Call.Node found = answers.node(i);
            if (found != null) {
                claims.put(nodes.get(i), nodes.get(i).toClaim(epoch, found.text()));
            }
        }
        return claims;
    }

    private static List<Claim> stillThere(List<ClaimNode> nodes, Map<ClaimNode, Claim> claims) {
        return nodes.stream().map(claims::get).filter(Objects::nonNull).toList();
    }
}
