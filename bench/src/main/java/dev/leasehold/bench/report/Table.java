package dev.leasehold.bench.report;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;

/** A Markdown table, whose rows are also printed as progress. */
public final class Table {
    private final StringBuilder markdown = new StringBuilder();

    Table(String title, String... columns) {
        markdown.append("\n## " + title + "\n\n" + line((Object[]) columns) + "|---".repeat(columns.length) + "|\n");
    }

    public void add(Object... cells) {
        markdown.append(line(cells));
        System.err.print(line(cells));
    }

    private static String line(Object... cells) {
        return Arrays.stream(cells).map(Table::cell).collect(joining(" | ", "| ", " |\n"));
    }

    private static String cell(Object value) {
        return switch (value) {
            case Double fraction -> Report.format(fraction < 10 ? "%.2f" : "%,.0f", fraction);
            case Number whole -> Report.format("%,d", whole.longValue());
            default -> value.toString();
        };
    }

    String markdown() {
        return markdown.toString();
    }
}
