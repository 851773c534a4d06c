package dev.leasehold.sidecar.management;

import dev.leasehold.locks.engine.Lock;
import dev.leasehold.locks.loop.Loop;
import dev.leasehold.locks.session.Unavailable;
import dev.leasehold.sidecar.api.Json;
import dev.leasehold.sidecar.api.Listener;
import dev.leasehold.sidecar.served.ServedLock;
import dev.leasehold.sidecar.served.ServedLocks;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The port that the kubelet and Prometheus reach. It changes nothing, and a backend's outage fails no probe. */
public final class Management {
    private static final Duration LONGEST_START = Duration.ofSeconds(30);
    private static final int MOST_CONNECTIONS = 100;
    private static final int IDLE_SECONDS = 10;

    private final Vertx vertx;
    private final Loop loop;
    private final ServedLocks locks;
    private @Nullable Metrics metrics;
    private boolean started;

    public Management(Vertx vertx, Loop loop, ServedLocks locks) {
        this.vertx = vertx;
        this.loop = loop;
        this.locks = locks;
    }

    /** Blocks until it listens. */
    public void listen(int port) {
        loop.execute(() -> loop.after(LONGEST_START, () -> started = true));
        new Listener(MOST_CONNECTIONS, this::handle)
                .listen(vertx, new HttpServerOptions().setPort(port).setIdleTimeout(IDLE_SECONDS));
    }

    private void handle(HttpServerRequest request) {
        switch (Objects.requireNonNullElse(request.path(), "")) {
            case "/q/health", "/q/health/live", "/q/health/ready" -> health(request, true);
            case "/q/health/started" -> {
                started |= locks.all().stream().map(ServedLock::lock).noneMatch(Management::opensUnaided);
                health(request, started);
            }
            case "/q/metrics" ->
                vertx.executeBlocking(this::scrape)
                        .onSuccess(request.response().putHeader("Content-Type", Metrics.CONTENT_TYPE)::end)
                        .onFailure(_ -> request.response().setStatusCode(500).end());
            default -> request.response().setStatusCode(404).end();
        }
    }

    /** The pod's containers wait for such a lock, so that their first call succeeds. */
    private static boolean opensUnaided(Lock lock) {
        Unavailable why = lock.unavailable();
        return why != null && why.passing();
    }

    private void health(HttpServerRequest request, boolean up) {
        request.response()
                .setStatusCode(up ? 200 : 503)
                .putHeader("Content-Type", "application/json")
                .end(Json.object(json -> {
                    json.writeStringField("status", up ? "UP" : "DOWN");
                    json.writeObjectFieldStart("locks");
                    for (ServedLock served : locks.all()) {
                        Unavailable why = served.lock().unavailable();
                        json.writeStringField(served.lock().name().name(), why == null ? "ready" : why.reason());
                    }
                    json.writeEndObject();
                }));
    }

    /** The registry is made at the first scrape, so a sidecar that nobody scrapes does not pay for it. */
    private synchronized String scrape() {
        if (metrics == null) {
            metrics = new Metrics();
        }
        return metrics.scrape(locks.all());
    }
}
