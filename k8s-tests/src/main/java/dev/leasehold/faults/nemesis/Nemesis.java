package dev.leasehold.faults.nemesis;

import dev.leasehold.faults.history.Crew;
import dev.leasehold.faults.history.Event;
import dev.leasehold.faults.history.History;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Causes faults on independent tracks, so that those of different tracks overlap by chance. It holds back while the
 * callers are short of their operations for each fault.
 */
public record Nemesis(Crew crew, History history, Duration ttl, long operationsPerFault) {
    private static final int FAULTS_AHEAD = 6;

    /** Goes through the faults in shuffled rounds, resting for between these multiples of the ttl before each. */
    public void track(List<Fault> faults, double leastRest, double mostRest) {
        if (faults.isEmpty()) {
            return;
        }
        List<Fault> round = new ArrayList<>();
        crew.repeat(random -> {
            if (history.operations() < (history.faults() - FAULTS_AHEAD) * operationsPerFault) {
                Crew.sleep(Duration.ofMillis(200));
                return;
            }
            if (round.isEmpty()) {
                round.addAll(faults);
                Collections.shuffle(round, random);
            }
            Fault fault = round.removeLast();
            var chance = new Fault.Chance(random, ttl);
            chance.lastFor(leastRest, mostRest);
            long began = history.now();
            try {
                fault.action().accept(chance);
            } finally {
                history.add(new Event.Fault(fault.kind().toString(), fault.target(), began, history.now()));
            }
        });
    }
}
