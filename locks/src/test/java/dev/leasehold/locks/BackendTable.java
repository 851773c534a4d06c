package dev.leasehold.locks;

import static org.junit.platform.engine.TestExecutionResult.Status.ABORTED;
import static org.junit.platform.engine.TestExecutionResult.Status.FAILED;
import static org.junit.platform.engine.TestExecutionResult.Status.SUCCESSFUL;

import dev.leasehold.testbed.BackendKind;
import dev.leasehold.testbed.Folders;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;

/**
 * Writes {@code target/backends.txt}: the outcomes of the tests that have "on BACKEND" in their display name or in that
 * of a container. Surefire's own reports leave out the arguments of a parameterized class.
 */
public final class BackendTable implements TestExecutionListener {
    private static final String ROW = "%-12s%8s%9s%8s%n";

    private final Map<BackendKind, List<TestExecutionResult.Status>> outcomes = new EnumMap<>(BackendKind.class);
    private TestPlan plan;

    @Override
    public synchronized void testPlanExecutionStarted(TestPlan plan) {
        this.plan = plan;
    }

    @Override
    public synchronized void executionFinished(TestIdentifier test, TestExecutionResult result) {
        if (test.isTest() || result.getStatus() != SUCCESSFUL) {
            String name = fullName(test);
            for (BackendKind kind : BackendKind.values()) {
                if (Pattern.compile("\\bon \"?" + kind + "\\b").matcher(name).find()) {
                    outcomes.computeIfAbsent(kind, _ -> new ArrayList<>()).add(result.getStatus());
                }
            }
        }
    }

    @Override
    public synchronized void testPlanExecutionFinished(TestPlan plan) {
        StringBuilder table = new StringBuilder(ROW.formatted("backend", "passed", "skipped", "failed"));
        outcomes.forEach((kind, statuses) -> table.append(ROW.formatted(
                kind,
                Collections.frequency(statuses, SUCCESSFUL),
                Collections.frequency(statuses, ABORTED),
                Collections.frequency(statuses, FAILED))));
        Folders.write(Path.of("target", "backends.txt"), table.toString());
    }

    private String fullName(TestIdentifier test) {
        return plan.getParent(test).map(this::fullName).orElse("") + " " + test.getDisplayName();
    }
}
