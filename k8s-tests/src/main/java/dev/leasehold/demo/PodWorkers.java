package dev.leasehold.demo;

import dev.leasehold.cluster.Line;
import dev.leasehold.cluster.Sandbox;
import dev.leasehold.cluster.Workloads;
import java.util.List;

/** The singleton-job example on the test cluster. */
final class PodWorkers implements Workers {
    private static final String EXAMPLE = "examples/singleton-job/";

    private final Sandbox sandbox = new Sandbox("demo");

    PodWorkers(String lockFile) {
        System.out.println(sandbox.kubectl("apply", "-f", EXAMPLE + lockFile, "-f", EXAMPLE + "deployment.yaml"));
        sandbox.awaitPods("singleton-job", 3);
        System.out.println(sandbox.kubectl("get", "pods"));
    }

    @Override
    public List<Line> output() {
        return sandbox.logs().lines(Workloads.APP);
    }

    @Override
    public void kill(String worker) {
        System.out.println(sandbox.kubectl("get", "dlock"));
        System.out.println(sandbox.kubectl("delete", "pod", worker, "--wait=false"));
    }

    @Override
    public void close() {
        sandbox.close();
    }
}
