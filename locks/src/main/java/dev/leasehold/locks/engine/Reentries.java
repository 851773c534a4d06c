package dev.leasehold.locks.engine;

import dev.leasehold.locks.claims.Mode;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Requests with the same key and re-entry id share one claim, also those that arrive while the first still waits. */
final class Reentries {
    private record Id(String key, String reentry) {}

    private final Lock lock;
    private final Map<Id, Hold> holds = new HashMap<>();
    private final Map<Id, Set<Ticket>> asking = new HashMap<>();

    Reentries(Lock lock) {
        this.lock = lock;
    }

    @Nullable
    Hold find(Request request) {
        return request.reentry().isEmpty() ? null : holds.get(new Id(request.key(), request.reentry()));
    }

    Outcome enter(Hold hold, Request request) {
        if (request.mode() == Mode.EXCLUSIVE && hold.claim.terms.mode() == Mode.SHARED) {
            return new Outcome.Invalid("this reentry id holds the key as shared, and would wait for itself;"
                    + " release it before asking for mode=exclusive");
        }
        if (lock.watchdog.deadline().remainingNanos() <= 0 || !hold.live()) {
            return new Outcome.NotNow(lock.gate.whyClosed());
        }
        return lock.leases.full() ? lock.tooManyLeases() : new Outcome.Granted(hold.grant(request));
    }

    void asking(Ticket ticket) {
        if (!ticket.request.reentry().isEmpty()) {
            asking.computeIfAbsent(idOf(ticket), _ -> new LinkedHashSet<>()).add(ticket);
        }
    }

    void answered(Ticket ticket) {
        if (!ticket.request.reentry().isEmpty()) {
            asking.computeIfPresent(idOf(ticket), (_, tickets) -> {
                tickets.remove(ticket);
                return tickets.isEmpty() ? null : tickets;
            });
        }
    }

    void held(Hold hold) {
        if (!hold.reentry.isEmpty()) {
            Id id = new Id(hold.claim.key(), hold.reentry);
            holds.put(id, hold);
            List.copyOf(asking.getOrDefault(id, Set.of())).forEach(ticket -> ticket.share(hold));
        }
    }

    void ended(Hold hold) {
        if (!hold.reentry.isEmpty()) {
            holds.remove(new Id(hold.claim.key(), hold.reentry), hold);
        }
    }

    private static Id idOf(Ticket ticket) {
        return new Id(ticket.request.key(), ticket.request.reentry());
    }
}
