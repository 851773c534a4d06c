package dev.leasehold.operator.ended;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStateTerminated;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the kubelet reports of one container. Its times are those of the node's clock, rounded down to a second.
 *
 * @param runningSince null unless it is running
 * @param ends the runs that are known to be over, which are at most the last two
 * @param terminated whether its present state is an end that the kubelet saw
 * @param unknown whether the kubelet has lost track of it
 * @param backingOff whether it has been refused a prompt restart
 */
record ContainerHistory(
        String name,
        @Nullable Instant runningSince,
        List<End> ends,
        boolean terminated,
        boolean unknown,
        boolean backingOff) {

    /** @param first whether the container had not run before */
    record End(Instant started, Instant finished, boolean first) {
        /** Whether this run, or a forgotten one before it, may have been under way at {@code time}. */
        boolean mayCover(Instant time) {
            return time.isBefore(finished.plusSeconds(1)) && (!first || !time.isBefore(started));
        }
    }

    static List<ContainerHistory> of(Pod pod) {
        var status = pod.getStatus();
        return Stream.of(
                        status.getInitContainerStatuses(),
                        status.getContainerStatuses(),
                        status.getEphemeralContainerStatuses())
                .flatMap(List::stream)
                .map(ContainerHistory::of)
                .toList();
    }

    private static ContainerHistory of(ContainerStatus status) {
        ContainerState state = requireNonNullElse(status.getState(), new ContainerState());
        ContainerStateTerminated last =
                status.getLastState() == null ? null : status.getLastState().getTerminated();
        int restarts = requireNonNullElse(status.getRestartCount(), 0);
        boolean waiting = state.getWaiting() != null;
        List<End> ends = Stream.concat(
                        end(state.getTerminated(), restarts == 0), end(last, restarts <= (waiting ? 0 : 1)))
                .toList();
        String since = state.getRunning() == null ? null : state.getRunning().getStartedAt();
        boolean stopped = waiting ? last == null || isWitnessed(last) : isWitnessed(state.getTerminated());
        return new ContainerHistory(
                status.getName(),
                since == null ? null : Instant.parse(since),
                ends,
                isWitnessed(state.getTerminated()),
                since == null && !stopped,
                waiting && "CrashLoopBackOff".equals(state.getWaiting().getReason()));
    }

    private static Stream<End> end(@Nullable ContainerStateTerminated end, boolean first) {
        return Stream.ofNullable(end)
                .filter(ContainerHistory::isWitnessed)
                .map(run -> new End(
                        Instant.parse(requireNonNullElse(run.getStartedAt(), run.getFinishedAt())),
                        Instant.parse(run.getFinishedAt()),
                        first));
    }

    /** The kubelet also reports a container as terminated when it merely cannot find it. */
    private static boolean isWitnessed(@Nullable ContainerStateTerminated end) {
        return end != null && end.getFinishedAt() != null && !"ContainerStatusUnknown".equals(end.getReason());
    }

    boolean isStopped() {
        return runningSince == null && !unknown;
    }

    /** Whether this report must have been made after {@code time}. */
    boolean postdates(Instant time) {
        return (runningSince != null && runningSince.isAfter(time))
                || ends.stream()
                        .anyMatch(end ->
                                end.finished().plusSeconds(backingOff ? 1 : 0).isAfter(time));
    }
}
