package dev.leasehold.demo;

import dev.leasehold.cluster.Line;
import dev.leasehold.testbed.Conditions;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Shows one of three workers doing a job, kills it, and shows the takeover. Fails on an overlap or no takeover. */
public final class Demo {
    private static final Duration SHOWN = Duration.ofMillis(2500);

    private final Workers workers;
    private int printed;

    private Demo(Workers workers) {
        this.workers = workers;
    }

    static void main(String[] arguments) {
        try {
            if (List.of(arguments).equals(List.of("cluster"))) {
                System.out.println("\nApplying examples/singleton-job, on a provisioned Redis.");
                show(new PodWorkers("lock.yaml"));
                System.out.println("\nThe same again, on a provisioned ZooKeeper.");
                show(new PodWorkers("zookeeper/lock.yaml"));
            } else {
                System.out.println("\nStarting ZooKeeper, three sidecars, and three workers that each run:");
                System.out.println("  " + ProcessWorkers.COMMAND);
                show(new ProcessWorkers());
            }
        } catch (RuntimeException e) {
            System.err.println("The demo failed: " + e);
            System.exit(1);
        }
        System.exit(0);
    }

    static void show(Workers workers) {
        try (workers) {
            new Demo(workers).run();
        }
    }

    private void run() {
        System.out.println("A new lock grants nothing for one ttl. Then one worker gets it, and two wait:");
        Shift first = follow(1).getFirst();
        System.out.println("Killing " + first.pod() + ".");
        workers.kill(first.pod());
        List<Shift> shifts = follow(2);
        Shift second = shifts.get(1);
        System.out.printf(
                "%s took over, with a token larger by %d. No two workers overlapped.%n",
                second.pod(), second.token() - first.token());
    }

    /** Prints the workers' output until that many shifts have lasted a while. */
    private List<Shift> follow(int count) {
        Conditions.await(count == 1 ? "a worker to start" : "another worker to take over", () -> {
            LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
            List<Line> lines = workers.output();
            for (; printed < lines.size(); printed++) {
                Line line = lines.get(printed);
                System.out.printf("  %tT.%<tL  %s: %s%n", line.at().toEpochMilli(), line.pod(), line.text());
            }
            List<Shift> shifts = Shift.in(lines);
            return shifts.size() >= count && shifts.get(count - 1).length().compareTo(SHOWN) > 0;
        });
        return Shift.in(workers.output());
    }
}
