package dev.leasehold.locks.session;

import dev.leasehold.locks.claims.Fields;
import java.time.Duration;

/** What a session's details say: whose it is, and how long it may be silent. */
public record Presence(String pod, String podUid, Duration ttl) {
    public static Presence decode(String details) {
        var fields = new Fields.Reader(details);
        return new Presence(fields.text(), fields.text(), Duration.ofMillis(fields.number()));
    }

    public String encode() {
        return new Fields().text(pod).text(podUid).number(ttl.toMillis()).toString();
    }
}
