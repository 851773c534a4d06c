package dev.leasehold.demo;

import dev.leasehold.cluster.Line;
import java.util.List;

/** Three running workers that all want the same lock. Closing stops them, and all that they run on. */
interface Workers extends AutoCloseable {
    /** All that they have printed so far, in order. */
    List<Line> output();

    void kill(String worker);

    @Override
    void close();
}
