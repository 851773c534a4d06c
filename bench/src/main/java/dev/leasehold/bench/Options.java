package dev.leasehold.bench;

import dev.leasehold.bench.rows.Row;
import dev.leasehold.bench.rows.Rows;
import dev.leasehold.bench.rows.Settings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The command line. */
record Options(Settings settings, List<Row> rows, Path out) {
    static final String USAGE = """
            usage: bench/run [OPTION...] [ROW...]

              --warm-up SECONDS  for each contender of a comparison (35)
              --length SECONDS   of each run (5)
              --repeats COUNT    runs of each contender (3)
              --ttl SECONDS      of the locks; the first grant of each row waits this long (15)
              --quick            other defaults for these, to try every row in a few minutes
              --out FOLDER       for results.md and results.svg (bench/target/results)

            A ROW selects every row whose name contains it. Without any, all run:
            """
            + String.join(
                    "", Rows.ALL.stream().map(row -> "  " + row.name() + "\n").toList());

    private static final Set<String> WITH_VALUE = Set.of("--warm-up", "--length", "--repeats", "--ttl", "--out");

    /** Throws {@link IllegalArgumentException} with the mistake. */
    static Options parse(List<String> arguments) {
        Settings base = Settings.FULL;
        Map<String, String> values = new HashMap<>();
        List<String> names = new ArrayList<>();
        for (var rest = arguments.iterator(); rest.hasNext(); ) {
            String argument = rest.next();
            if (argument.equals("--quick")) {
                base = Settings.QUICK;
            } else if (WITH_VALUE.contains(argument) && rest.hasNext()) {
                values.put(argument, rest.next());
            } else if (Rows.ALL.stream().anyMatch(row -> row.name().contains(argument))) {
                names.add(argument);
            } else {
                throw new IllegalArgumentException(argument + " is neither a row nor a whole option");
            }
        }
        Settings settings = new Settings(
                seconds(values, "--warm-up", base.warmUp()),
                seconds(values, "--length", base.length()),
                (int) Math.ceil(positive(values, "--repeats", base.repeats())),
                seconds(values, "--ttl", base.ttl()));
        List<Row> rows = Rows.ALL.stream()
                .filter(row -> names.isEmpty() || names.stream().anyMatch(row.name()::contains))
                .toList();
        return new Options(settings, rows, Path.of(values.getOrDefault("--out", "bench/target/results")));
    }

    private static Duration seconds(Map<String, String> values, String option, Duration otherwise) {
        return Duration.ofMillis(Math.round(1000 * positive(values, option, otherwise.toMillis() / 1e3)));
    }

    private static double positive(Map<String, String> values, String option, double otherwise) {
        String value = values.get(option);
        if (value == null) {
            return otherwise;
        }
        if (!value.matches("\\d{1,6}(\\.\\d{1,3})?") || Double.parseDouble(value) == 0) {
            throw new IllegalArgumentException(option + " takes a positive number, not " + value);
        }
        return Double.parseDouble(value);
    }
}
