package dev.leasehold.faults.check;

import static dev.leasehold.faults.check.Violation.Kind.OVERLAP;
import static dev.leasehold.faults.check.Violation.Kind.TOKEN_OUT_OF_ORDER;

import dev.leasehold.faults.history.Event.Mode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Exclusion and fencing among the holds of one key, which come in the order in which their grants arrived. */
final class KeyRules {
    private KeyRules() {}

    /**
     * A hold that is certain on arrival conflicts with all that are vouched for then. One that is not was still granted
     * at some moment of its request, so it conflicts with those that cover the whole request.
     */
    static void exclusion(List<Hold> holds, Consumer<Violation> found) {
        List<Hold> vouched = new ArrayList<>();
        for (Hold hold : holds) {
            vouched.removeIf(earlier -> earlier.until() <= hold.from());
            List<Hold> rivals = vouched.stream()
                    .filter(earlier -> earlier.conflictsWith(hold))
                    .filter(earlier -> hold.certain() || earlier.from() <= hold.asked())
                    .toList();
            if (rivals.size() >= (hold.ask().mode() == Mode.PERMIT ? Mode.PERMITS : 1)) {
                found.accept(new Violation(OVERLAP, hold.ask().key(), hold.from(), hold + " overlaps " + rivals));
            }
            vouched.add(hold);
        }
    }

    /** A token must exceed that of every conflicting grant that certainly came earlier. A semaphore's need not. */
    static void tokens(List<Hold> holds, Consumer<Violation> found) {
        List<Hold> fenced = holds.stream()
                .filter(hold -> hold.ask().mode() != Mode.PERMIT && hold.token() != 0)
                .toList();
        Hold highest = null;
        Hold highestExclusive = null;
        int next = 0;
        for (Hold hold : fenced.stream()
                .sorted(Comparator.comparingLong(KeyRules::afterAllGrantedBy))
                .toList()) {
            for (; next < fenced.size() && fenced.get(next).from() < afterAllGrantedBy(hold); next++) {
                Hold earlier = fenced.get(next);
                highest = higher(highest, earlier);
                if (earlier.ask().mode() == Mode.EXCLUSIVE) {
                    highestExclusive = higher(highestExclusive, earlier);
                }
            }
            Hold rival = hold.ask().mode() == Mode.SHARED ? highestExclusive : highest;
            if (rival != null && rival.token() >= hold.token()) {
                found.accept(new Violation(
                        TOKEN_OUT_OF_ORDER, hold.ask().key(), hold.from(), hold + " came after " + rival));
            }
        }
    }

    /** Conflicting grants that arrived before this time were made before this one. */
    private static long afterAllGrantedBy(Hold hold) {
        return hold.certain() ? hold.from() : hold.asked();
    }

    private static Hold higher(@Nullable Hold known, Hold other) {
        return known == null || other.token() > known.token() ? other : known;
    }
}
