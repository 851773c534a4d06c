package dev.leasehold.bench.load;

import java.time.Duration;

/** Callers that each repeat a cycle, and wait for every answer. */
public interface Load {
    /** Runs for this long once the callers are under way, and lets them finish. Any unexpected answer is a failure. */
    Sample run(Duration length);
}
