package dev.leasehold.bench.report;

import static dev.leasehold.bench.report.Report.format;

import java.util.List;
import java.util.Map;

/** The comparisons as bars, all on one scale. */
final class Chart {
    private static final int LABELS = 180;
    private static final int LONGEST_BAR = 480;
    private static final int LINE = 20;

    private Chart() {}

    static String of(Map<String, List<Report.Entry>> comparisons) {
        double fastest = comparisons.values().stream()
                .flatMap(List::stream)
                .mapToDouble(entry -> entry.runs().perSecond())
                .max()
                .orElse(1);
        StringBuilder shapes = new StringBuilder();
        int y = 28;
        for (var comparison : comparisons.entrySet()) {
            y += LINE * 3 / 2;
            shapes.append(format("<text x=\"16\" y=\"%d\" font-weight=\"bold\">%s</text>\n", y, comparison.getKey()));
            String colour = "#1f6feb";
            for (Report.Entry entry : comparison.getValue()) {
                y += LINE;
                double rate = entry.runs().perSecond();
                long width = Math.max(1, Math.round(LONGEST_BAR * rate / fastest));
                shapes.append(format(
                        """
                        <text x="%d" y="%d" text-anchor="end">%s</text>
                        <rect x="%d" y="%d" width="%d" height="15" fill="%s"/>
                        <text x="%d" y="%d">%,.0f</text>
                        """,
                        LABELS - 8, y, entry.contender(), LABELS, y - 12, width, colour, LABELS + width + 6, y, rate));
                colour = "#a0a8b3";
            }
        }
        return format("""
                <svg xmlns="http://www.w3.org/2000/svg" width="740" height="%d" font-family="sans-serif" font-size="13">
                <rect width="100%%" height="100%%" fill="white"/>
                <text x="16" y="28" font-size="16">Acquire-and-release cycles a second (Leasehold through HTTP)</text>
                %s</svg>
                """, y + LINE, shapes);
    }
}
