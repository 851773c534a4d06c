package dev.leasehold.faults.history;

import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;

/** Collects events from many threads. */
public final class History {
    private final long origin = System.nanoTime();
    private final Queue<Event> events = new ConcurrentLinkedQueue<>();
    private final AtomicLong operations = new AtomicLong();
    private final AtomicLong faults = new AtomicLong();

    public long now() {
        return timeOf(System.nanoTime());
    }

    public long timeOf(long nanoTime) {
        return (nanoTime - origin) / 1000;
    }

    public Event.Span since(long sent) {
        return new Event.Span(sent, now());
    }

    public <E extends Event> E add(E event) {
        events.add(event);
        if (event instanceof Event.Operation operation && operation.answer() != Event.Answer.UNKNOWN) {
            operations.incrementAndGet();
        } else if (event instanceof Event.Fault) {
            faults.incrementAndGet();
        }
        return event;
    }

    /** Those that were answered. */
    public long operations() {
        return operations.get();
    }

    public long faults() {
        return faults.get();
    }

    public boolean has(Predicate<Event> wanted) {
        return events.stream().anyMatch(wanted);
    }

    public List<Event> events() {
        return List.copyOf(events).stream()
                .sorted(Comparator.comparingLong(Event::at))
                .toList();
    }
}
