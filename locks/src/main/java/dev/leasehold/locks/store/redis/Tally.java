package dev.leasehold.locks.store.redis;

import dev.leasehold.locks.store.SessionVoidException;
import dev.leasehold.locks.store.StoreException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * How a question to all Redlock nodes stands.
 *
 * @param answers by the index of their node
 * @param votes those of the answers that count toward a majority
 */
record Tally<T>(int nodes, Map<Integer, T> answers, Map<Integer, T> votes, List<Throwable> failures) {
    int majority() {
        return nodes / 2 + 1;
    }

    int pending() {
        return nodes - answers.size() - failures.size();
    }

    boolean carried() {
        return votes.size() >= majority();
    }

    /** Whether no further answer can change if this many ayes are a majority. */
    boolean settles(long ayes) {
        return ayes >= majority() || ayes + pending() < majority();
    }

    /** Whether a majority cannot do without these nodes. */
    boolean isBlockedBy(long count) {
        return nodes - count < majority();
    }

    Tally<T> orThrow() {
        if (carried()) {
            return this;
        }
        throw isBlockedBy(failures.stream()
                        .filter(SessionVoidException.class::isInstance)
                        .count())
                ? new SessionVoidException()
                : noMajority();
    }

    /** Takes on the reason of a node that refused, since that is what a user can mend. */
    StoreException noMajority() {
        List<StoreException> causes = failures.stream()
                .filter(StoreException.class::isInstance)
                .map(StoreException.class::cast)
                .toList();
        StoreException.Reason reason = causes.stream()
                .map(StoreException::reason)
                .filter(cause -> cause != StoreException.Reason.UNREACHABLE)
                .findFirst()
                .orElse(answers.isEmpty() ? StoreException.Reason.UNREACHABLE : StoreException.Reason.NO_MAJORITY);
        return new StoreException(
                reason,
                "no majority of the " + nodes + " Redlock nodes confirmed the call"
                        + causes.stream()
                                .map(cause -> "; " + cause.getMessage())
                                .collect(Collectors.joining()));
    }
}
