package dev.leasehold.bench;

import dev.leasehold.bench.report.Report;
import dev.leasehold.bench.rows.Row;
import dev.leasehold.bench.rows.Settings;
import dev.leasehold.bench.rows.Stage;
import dev.leasehold.testbed.Folders;
import java.nio.file.Path;
import java.util.List;
import org.slf4j.LoggerFactory;

/** Runs the chosen rows. It fails if any of them does, but a missed target is only a figure. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        // The peers leave threads behind.
        System.exit(run(List.of(arguments)));
    }

    private static int run(List<String> arguments) {
        if (arguments.contains("--help")) {
            System.out.print(Options.USAGE);
            return 0;
        }
        Options options;
        try {
            options = Options.parse(arguments);
        } catch (IllegalArgumentException mistake) {
            System.err.print("bench: " + mistake.getMessage() + "\n\n" + Options.USAGE);
            return 2;
        }
        Report report = new Report(method(arguments, options.settings()));
        int status = 0;
        try (Stage stage = new Stage()) {
            for (Row row : options.rows()) {
                System.err.println(row.name());
                try {
                    row.measure(stage, options.settings(), report);
                } catch (Exception failure) {
                    LoggerFactory.getLogger(Main.class).error("{} failed", row.name(), failure);
                    report.table("Failed", "Row", "Why")
                            .add(row.name(), failure.toString().replaceAll("\\s+", " "));
                    status = 1;
                }
                report.write(options.out());
            }
        }
        System.out.println("\n" + report.markdown() + "\nWrote results.md and results.svg in " + options.out());
        return status;
    }

    private static String method(List<String> arguments, Settings settings) {
        String processor = Folders.read(Path.of("/proc/cpuinfo"))
                .lines()
                .filter(line -> line.startsWith("model name"))
                .map(line -> line.substring(line.indexOf(':') + 1).strip())
                .findFirst()
                .orElse(System.getProperty("os.arch"));
        return Report.format(
                """
                Command: `%s`. Machine: %d cores of %s, shared by callers, sidecars and servers; Java %s.

                A cycle is one acquire and one release, both confirmed by the store. Each contender warms up for %.1f s, \
                and they then take turns at %d runs of %.1f s. Figures are medians over the runs, and the spread is from \
                the slowest run to the fastest. Brackets give the range of the ratio, run by run. Two more callers \
                check exclusion meanwhile. Only ratios within a row carry over to other machines.""",
                ("bench/run " + String.join(" ", arguments)).strip(),
                Runtime.getRuntime().availableProcessors(),
                processor,
                Runtime.version().feature(),
                settings.warmUp().toMillis() / 1e3,
                settings.repeats(),
                settings.length().toMillis() / 1e3);
    }
}
