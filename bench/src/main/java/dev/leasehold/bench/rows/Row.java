package dev.leasehold.bench.rows;

import dev.leasehold.bench.report.Report;

/** Something to measure that can be asked for by name. It starts its own sidecars, on the stage's servers. */
public interface Row {
    String name();

    void measure(Stage stage, Settings settings, Report report) throws Exception;
}
