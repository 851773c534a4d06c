package dev.leasehold.demo;

import dev.leasehold.cluster.Line;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** The work of one pod under one token, from its first line of "working with token N" to its last. */
public record Shift(String pod, long token, Instant began, Instant ended) {
    public static final String WORKING = "working with token ";

    /**
     * Reads lines in the order in which they were printed.
     *
     * @throws IllegalStateException if a pod worked after a later token had been used, or two pods shared a token
     */
    public static List<Shift> in(List<Line> lines) {
        List<Shift> shifts = new ArrayList<>();
        for (Line line : lines) {
            if (!line.text().startsWith(WORKING)) {
                continue;
            }
            long token = Long.parseLong(line.text().substring(WORKING.length()));
            Shift last = shifts.isEmpty() ? null : shifts.getLast();
            if (last == null || token > last.token) {
                shifts.add(new Shift(line.pod(), token, line.at(), line.at()));
            } else if (token == last.token && line.pod().equals(last.pod)) {
                shifts.set(shifts.size() - 1, new Shift(last.pod, token, last.began, line.at()));
            } else {
                throw new IllegalStateException("two workers overlap: \"" + line + "\" came during " + last);
            }
        }
        return shifts;
    }

    public Duration length() {
        return Duration.between(began, ended);
    }

    public Duration gapAfter(Shift earlier) {
        return Duration.between(earlier.ended, began);
    }
}
