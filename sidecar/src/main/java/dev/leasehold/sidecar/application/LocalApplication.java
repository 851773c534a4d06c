package dev.leasehold.sidecar.application;

import dev.leasehold.locks.election.Election;
import dev.leasehold.locks.loop.Loop;
import dev.leasehold.locks.schedule.Application;
import dev.leasehold.locks.settings.LocalEndpoint;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The application, over HTTP on loopback. The client's callbacks come on the one event loop. */
public final class LocalApplication implements Application, Election.Probe {
    private static final Duration PATIENCE = Duration.ofSeconds(3);
    private static final int MOST_CALLS_AT_ONCE = 1_000;

    private final Vertx vertx;
    private final Loop loop;
    private final @Nullable Path state;

    /** By whether it keeps connections. A run gets a new one, since a stale one would use up an attempt. */
    private final Map<Boolean, HttpClient> clients = new HashMap<>();

    public LocalApplication(Vertx vertx, Loop loop, @Nullable Path state) {
        this.vertx = vertx;
        this.loop = loop;
        this.state = state;
    }

    /** The sidecar's preStop hook makes this file as soon as the pod begins to end, long before its SIGTERM. */
    @Override
    public boolean terminating() {
        return state != null && Files.exists(state.resolve("terminating"));
    }

    @Override
    public void connect(LocalEndpoint endpoint, Consumer<Call> connected, Runnable notListening) {
        request(false, HttpMethod.POST, endpoint)
                .onSuccess(request -> connected.accept(new Post(request.exceptionHandler(_ -> {}))))
                .onFailure(_ -> notListening.run());
    }

    /** Passes as a kubelet's probe does, on a status from 200 to 399. */
    @Override
    public void check(LocalEndpoint endpoint, Consumer<Boolean> passed) {
        // The application may close a kept connection just as it is used, so a broken probe is tried once more.
        probe(true, endpoint)
                .recover(_ -> probe(false, endpoint))
                .onComplete(
                        status -> passed.accept(status.succeeded() && status.result() >= 200 && status.result() < 400));
    }

    private Future<Integer> probe(boolean keepAlive, LocalEndpoint endpoint) {
        return request(keepAlive, HttpMethod.GET, endpoint).compose(request -> {
            Loop.Timer timeout = loop.after(PATIENCE, request::reset);
            return status(request).andThen(_ -> timeout.cancel());
        });
    }

    private Future<HttpClientRequest> request(boolean keepAlive, HttpMethod method, LocalEndpoint endpoint) {
        HttpClient client = clients.computeIfAbsent(
                keepAlive,
                _ -> vertx.createHttpClient(
                        new HttpClientOptions().setKeepAlive(keepAlive).setConnectTimeout((int) PATIENCE.toMillis()),
                        new PoolOptions().setHttp1MaxSize(MOST_CALLS_AT_ONCE)));
        return client.request(new RequestOptions()
                .setMethod(method)
                .setHost("127.0.0.1")
                .setPort(endpoint.port())
                .setURI(endpoint.path()));
    }

    /** Sends the request, and gives the status once the response has ended. Its body is dropped. */
    private static Future<Integer> status(HttpClientRequest request) {
        return request.exceptionHandler(_ -> {})
                .send(Buffer.buffer())
                .compose(response -> response.exceptionHandler(_ -> {}).end().map(response.statusCode()));
    }

    private record Post(HttpClientRequest request) implements Call {
        @Override
        public void post(Map<String, String> headers, Consumer<Integer> answered, Consumer<String> broken) {
            try {
                headers.forEach(request::putHeader);
            } catch (IllegalArgumentException e) {
                hangUp();
                broken.accept("the Secret named by headersSecretName holds something that is not an HTTP header");
                return;
            }
            status(request)
                    .onSuccess(answered::accept)
                    .onFailure(
                            _ -> broken.accept("the application closed the connection before its answer was complete"));
        }

        @Override
        public void hangUp() {
            request.connection().close();
        }
    }
}
