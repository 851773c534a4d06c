package dev.leasehold.cluster;

import dev.leasehold.testbed.Programs;
import java.nio.file.Path;
import java.util.Locale;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.support.TypeBasedParameterResolver;

/** Makes a {@link Sandbox} for each parameter that asks for one, and deletes it when its test or class is done. */
final class Sandboxes extends TypeBasedParameterResolver<Sandbox> {
    @Override
    public Sandbox resolveParameter(ParameterContext parameter, ExtensionContext context) {
        String testClass = context.getRequiredTestClass().getSimpleName();
        Sandbox sandbox = new Sandbox(testClass.replaceFirst("Test$", "").toLowerCase(Locale.ROOT));
        AutoCloseable cleanUp = () -> {
            try (sandbox) {
                if (context.getExecutionException().isPresent()) {
                    Path folder = Programs.projectRoot().resolve("k8s-tests/target/evidence/" + sandbox.name());
                    sandbox.saveEvidence(folder);
                    System.err.println(context.getDisplayName() + " failed; its logs and events are in " + folder);
                }
            }
        };
        context.getStore(Namespace.create(Sandboxes.class)).put(sandbox.name(), cleanUp);
        return sandbox;
    }
}
