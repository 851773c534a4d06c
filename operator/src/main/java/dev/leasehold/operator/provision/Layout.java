package dev.leasehold.operator.provision;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The kinds of backend that the operator runs. */
enum Layout {
    REDIS(List.of(6379), List.of()),
    SENTINEL(List.of(26379, 6379), List.of()),
    REDLOCK(List.of(6379), List.of()),
    ZOOKEEPER(List.of(2181), List.of(2888, 3888));
    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable
    private final List<Integer> clientPorts, peerPorts;

    Layout(List<Integer> clientPorts, List<Integer> peerPorts) {
        this.clientPorts = clientPorts;
        this.peerPorts = peerPorts;
    }

    /** The first is the one that clients are told of. */
    List<Integer> clientPorts() {
        return clientPorts;
    }

    List<Integer> allPorts() {
        return Stream.concat(clientPorts.stream(), peerPorts.stream()).toList();
    }

    String lowerCase() {
        return name().toLowerCase(Locale.ROOT);
    }
}
