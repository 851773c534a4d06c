package dev.leasehold.sidecar.api;

import dev.leasehold.locks.loop.Loop;
import io.vertx.core.http.HttpServerRequest;
import java.time.Duration;

/** Bounds the calls in progress and the memory that they tie up, so that a flood cannot exhaust the heap. */
final class Load {
    private static final long MOST_BYTES = 16L << 20;
    private static final Duration LINGER = Duration.ofMillis(250);

    private final Loop loop;
    private final int mostCalls;
    private int calls;
    private long bytes;

    Load(Loop loop, int mostCalls) {
        this.loop = loop;
        this.mostCalls = mostCalls;
    }

    void begin() {
        calls++;
    }

    void end() {
        calls--;
    }

    void giveBack(long reservedBytes) {
        bytes -= reservedBytes;
    }

    /** For a call that may stay open. Releases and checks are never refused, since they lessen the load or cost none. */
    void admitLongCall() {
        if (calls > mostCalls) {
            throw Problem.overloaded(
                    mostCalls + " calls are open in this sidecar; try later, or raise LEASEHOLD_LIMIT");
        }
    }

    void reserve(long more) {
        if (bytes + more > MOST_BYTES) {
            throw Problem.overloaded("too many values and listings are in progress; try again");
        }
        bytes += more;
    }

    /** Closing under a caller that is still sending would reset the connection before it has read the answer. */
    void closeSoon(HttpServerRequest request) {
        if (request.isEnded()) {
            request.connection().close();
        } else {
            request.endHandler(_ -> request.connection().close());
            loop.after(LINGER, request.connection()::close);
        }
    }
}
