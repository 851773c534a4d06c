package dev.leasehold.cluster;

import java.time.Instant;

/** A line of a container's output, with the time at which the node read it. */
public record Line(Instant at, String pod, String text) {
    /** The word at this position, counting from zero. */
    public String word(int position) {
        return text.split(" ", -1)[position];
    }

    @Override
    public String toString() {
        return at + " " + pod + " " + text;
    }
}
