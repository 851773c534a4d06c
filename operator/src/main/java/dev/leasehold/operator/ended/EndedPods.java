package dev.leasehold.operator.ended;

import dev.leasehold.operator.kube.Recent;
import io.fabric8.kubernetes.api.model.Pod;

/** The pods that were seen to end for good. A deleted pod shows that only for a moment before it vanishes. */
public final class EndedPods {
    private final Recent<String, Boolean> uids = new Recent<>();

    public void notice(Pod pod) {
        if (new PodHistory(pod).hasEndedForGood()) {
            uids.put(pod.getMetadata().getUid(), true);
        }
    }

    public boolean contains(String uid) {
        return uids.get(uid) != null;
    }
}
