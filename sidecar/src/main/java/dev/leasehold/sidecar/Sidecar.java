package dev.leasehold.sidecar;

import dev.leasehold.locks.loop.Loop;
import dev.leasehold.locks.loop.SystemLoop;
import dev.leasehold.sidecar.api.LockApi;
import dev.leasehold.sidecar.application.LocalApplication;
import dev.leasehold.sidecar.management.Management;
import dev.leasehold.sidecar.served.ServedLocks;
import dev.leasehold.sidecar.served.Startup;
import io.netty.channel.EventLoopGroup;
import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.QuarkusApplication;
import io.quarkus.runtime.ShutdownDelayInitiatedEvent;
import io.quarkus.vertx.http.HttpServerOptionsCustomizer;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.impl.VertxInternal;
import io.vertx.ext.web.Router;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts the engine on the server's event loop, and the API over it. */
@Singleton
public final class Sidecar implements QuarkusApplication {
    private static final Logger LOG = LoggerFactory.getLogger(Sidecar.class);
    private static final int SECONDS_TO_STOP = 3;

    private final Environment environment;
    private final Vertx vertx;
    private final Loop loop;
    private final ServedLocks locks;

    Sidecar(Vertx vertx) {
        Startup startup = Main.startup();
        EventLoopGroup eventLoops = ((VertxInternal) vertx).getEventLoopGroup();
        if (!eventLoops.next().equals(eventLoops.next())) {
            throw new IllegalStateException("the lock engine needs quarkus.vertx.event-loops-pool-size=1");
        }
        this.environment = startup.environment();
        this.vertx = vertx;
        this.loop = new SystemLoop(eventLoops.next());
        this.locks = new ServedLocks(startup, loop, new LocalApplication(vertx, loop, environment.state()));
    }

    @Produces
    @Singleton
    static HttpServerOptionsCustomizer onlyHttp1() {
        return new HttpServerOptionsCustomizer() {
            @Override
            public void customizeHttpServer(HttpServerOptions options) {
                // Limits and hang-ups are counted by connection.
                options.setHttp2ClearTextEnabled(false)
                        .setPerFrameWebSocketCompressionSupported(false)
                        .setPerMessageWebSocketCompressionSupported(false);
            }
        };
    }

    void serve(@Observes Router router) {
        locks.start();
        LockApi api = new LockApi(locks, loop, environment.limit());
        router.route().order(Integer.MIN_VALUE).handler(context -> api.handle(context.request()));
    }

    /** Runs once the lock API listens, so a passing probe means that it does. */
    @Override
    public int run(String... args) throws IOException {
        try {
            new Management(vertx, loop, locks).listen(environment.managementPort());
        } catch (CompletionException e) {
            LOG.error("LEASEHOLD_MANAGEMENT_PORT {} cannot be used: {}", environment.managementPort(), e.getMessage());
            return 1;
        }
        if (Main.TRAINING) {
            Training.exercise(environment);
            return 0;
        }
        LOG.info("serving {} on 127.0.0.1:{} as {}", locks.names(), environment.port(), environment.pod());
        Quarkus.waitForExit();
        return 0;
    }

    void stop(@Observes ShutdownDelayInitiatedEvent event) {
        CompletableFuture<Boolean> stopped = new CompletableFuture<>();
        loop.execute(() -> locks.stop(() -> stopped.complete(true)));
        if (!stopped.completeOnTimeout(false, SECONDS_TO_STOP, TimeUnit.SECONDS).join()) {
            LOG.warn("the backend did not answer in time; this pod's claims are freed after their ttl");
        }
    }
}
