package dev.leasehold.sidecar.management;

import dev.leasehold.locks.engine.Ending;
import dev.leasehold.locks.engine.Tally;
import dev.leasehold.locks.schedule.Run;
import dev.leasehold.sidecar.served.ServedLock;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/** The engine's counts, for Prometheus. No label is a key, so their number does not grow with use. */
final class Metrics {
    static final String CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8";

    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final Set<ServedLock> registered = new HashSet<>();

    String scrape(List<ServedLock> locks) {
        for (ServedLock lock : locks) {
            if (registered.add(lock)) {
                register(lock);
            }
        }
        return registry.scrape();
    }

    private void register(ServedLock served) {
        Tally tally = served.lock().tally();
        Tags lock = Tags.of("lock", served.lock().name().name());
        gauge("leases.held", "Leases that this sidecar vouches for", lock, tally.held);
        gauge("waiters", "Acquires that have no answer yet", lock, tally.waiting);
        gauge("backend.up", "1 while the backend answers", lock, tally.backendUp);
        counter("renewal.failures", "Renewals and joins that failed", lock, tally.renewalFailures::get);
        String acquires = "Acquires, by answer";
        counter("acquires", acquires, lock.and("outcome", "granted"), tally.granted::get);
        counter("acquires", acquires, lock.and("outcome", "busy"), tally.busy::get);
        counter("acquires", acquires, lock.and("outcome", "unavailable"), tally.unavailable::get);
        for (Ending ending : Ending.values()) {
            if (ending.lost()) {
                counter("leases.lost", "Leases lost", lock.and("reason", ending.reason()), () -> tally.ended(ending));
            }
        }
        for (Run.State state : Run.State.values()) {
            if (state != Run.State.RUNNING) {
                Tags outcome = lock.and("outcome", state.name().toLowerCase(Locale.ROOT));
                counter("runs", "Scheduled runs whose end this pod recorded", outcome, () -> served.runs(state));
            }
        }
    }

    private void gauge(String name, String help, Tags tags, AtomicLong value) {
        Gauge.builder("leasehold." + name, value::get)
                .description(help)
                .tags(tags)
                .register(registry);
    }

    private void counter(String name, String help, Tags tags, LongSupplier count) {
        FunctionCounter.builder("leasehold." + name, this, _ -> (double) count.getAsLong())
                .description(help)
                .tags(tags)
                .register(registry);
    }
}
