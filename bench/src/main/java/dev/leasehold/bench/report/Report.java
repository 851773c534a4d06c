package dev.leasehold.bench.report;

import static java.util.stream.Collectors.joining;

import com.google.errorprone.annotations.FormatMethod;
import dev.leasehold.testbed.Folders;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The figures so far. */
public final class Report {
    /** One contender, and what the backend did for each of its cycles. */
    public record Entry(String contender, Runs runs, String serverWork) {}

    private final String method;
    private final Map<String, Table> tables = new LinkedHashMap<>();
    private final Map<String, List<Entry>> comparisons = new LinkedHashMap<>();

    public Report(String method) {
        this.method = method;
    }

    /** The table of this title, which is begun at its first mention. */
    public Table table(String title, String... columns) {
        return tables.computeIfAbsent(title, _ -> new Table(title, columns));
    }

    /** Leasehold's entry is the first. */
    public void compare(String work, List<Entry> entries, long sidecarMegabytes) {
        comparisons.put(work, entries);
        Table table = table(
                "Side by side",
                "Work",
                "Contender",
                "Cycles a second",
                "Spread",
                "Leasehold's ratio",
                "p50 ms",
                "p99 ms",
                "Backend, a cycle",
                "Sidecar's peak MiB");
        Runs leasehold = entries.getFirst().runs();
        for (Entry entry : entries) {
            boolean ours = entry.equals(entries.getFirst());
            Runs runs = entry.runs();
            table.add(
                    ours ? work : "",
                    entry.contender(),
                    Math.round(runs.perSecond()),
                    runs.spread(),
                    ours ? "" : format("%.2fx", leasehold.perSecond() / runs.perSecond()) + leasehold.ratiosTo(runs),
                    runs.p50Millis(),
                    runs.p99Millis(),
                    entry.serverWork(),
                    ours ? sidecarMegabytes : "");
        }
    }

    public String markdown() {
        return "# Benchmark results\n\n" + method + "\n"
                + tables.values().stream().map(Table::markdown).collect(joining());
    }

    public void write(Path folder) {
        Folders.write(folder.resolve("results.md"), markdown());
        Folders.write(folder.resolve("results.svg"), Chart.of(comparisons));
    }

    /** The same in every locale. */
    @FormatMethod
    public static String format(String format, Object... values) {
        return String.format(Locale.ROOT, format, values);
    }
}
