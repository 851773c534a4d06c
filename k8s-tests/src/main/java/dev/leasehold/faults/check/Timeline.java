package dev.leasehold.faults.check;

import static dev.leasehold.faults.check.Violation.seconds;

import dev.leasehold.faults.history.Event;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Draws the faults around a violation, and the holders of its key, one to a line. */
public final class Timeline {
    private static final int COLUMNS = 72;
    private static final int MOST_HOLDS = 12;

    private final long start;
    private final long length;
    private final StringBuilder text = new StringBuilder();

    private Timeline(long start, long length) {
        this.start = start;
        this.length = length;
    }

    /** It shows three ttls before the violation, and one after. */
    public static String draw(List<Event> events, Violation violation, Duration ttl) {
        long micros = TimeUnit.MICROSECONDS.convert(ttl);
        Timeline timeline = new Timeline(Math.max(0, violation.at() - 3 * micros), 4 * micros);
        return timeline.draw(events, violation);
    }

    private String draw(List<Event> events, Violation violation) {
        long end = start + length;
        text.append(violation).append("\n\n");
        text.append(("%8s %-" + COLUMNS / 2 + "s%" + (COLUMNS / 2 + 2) + "s\n")
                .formatted("", seconds(start), seconds(end)));
        for (Event event : events) {
            if (event instanceof Event.Fault fault && fault.overlaps(start, end)) {
                row(fault.target(), bar(fault.at(), fault.at(), fault.healed(), '~'), fault.name());
            }
        }
        Hold.allOf(events).stream()
                .filter(hold -> hold.ask().key().equals(violation.key()))
                .filter(hold -> hold.from() <= end && Math.max(hold.from(), hold.until()) >= start)
                .sorted(Comparator.comparingLong(hold -> distance(hold, violation.at())))
                .limit(MOST_HOLDS)
                .sorted(Comparator.comparingLong(Hold::from))
                .forEach(hold -> row(
                        hold.ask().pod(),
                        bar(
                                hold.asked(),
                                hold.from(),
                                hold.until(),
                                hold.ask().mode() == Event.Mode.SHARED ? '=' : '#'),
                        hold.token() == 0 ? "" : "token " + hold.token()));
        row("", bar(violation.at(), violation.at(), violation.at(), '^'), "the violation");
        return text + "\n~ fault   . waiting   # vouched for   = shared   (the " + MOST_HOLDS + " nearest holds)\n";
    }

    private static long distance(Hold hold, long time) {
        return Math.max(0, Math.max(hold.from() - time, time - Math.max(hold.from(), hold.until())));
    }

    private String bar(long waiting, long from, long until, char mark) {
        int first = column(from);
        int last = Math.max(first, column(until));
        return " ".repeat(column(waiting))
                + ".".repeat(first - column(waiting))
                + String.valueOf(mark).repeat(last - first + 1)
                + " ".repeat(COLUMNS - 1 - last);
    }

    private int column(long time) {
        return Math.clamp((time - start) * COLUMNS / length, 0, COLUMNS - 1);
    }

    private void row(String who, String bar, String note) {
        text.append("%8s |%s| %s".formatted(who, bar, note).stripTrailing()).append('\n');
    }
}
