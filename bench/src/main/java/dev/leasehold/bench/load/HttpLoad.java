package dev.leasehold.bench.load;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Selector;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Callers that acquire and release through sidecars. Each has its own connection and waits for each answer, but one
 * thread serves them all, which leaves the cores to what is measured. Tokens must grow, so on one key the callers are
 * served in the order of the queue.
 *
 * @param query what follows the key in an acquire
 */
public record HttpLoad(Work work, List<Integer> ports, String lock, String query) implements Load {
    public HttpLoad(Work work, List<Integer> ports, String lock) {
        this(work, ports, lock, work.keys() == Work.Keys.ONE ? "?wait=2m" : "");
    }

    @Override
    public Sample run(Duration length) {
        List<HttpConnection> connections = new ArrayList<>();
        try (Selector selector = Selector.open()) {
            for (int caller = 0; caller < work.callers(); caller++) {
                connections.add(new HttpConnection(ports.get(caller % ports.size())));
            }
            return new Run(length).drive(selector, connections);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            connections.forEach(HttpConnection::close);
        }
    }

    private final class Run {
        private final Duration length;
        private final Sample.Window window;
        private final Sample.Recorder recorder;
        private final boolean contended = work.keys() == Work.Keys.ONE;
        private final long[] lastTokens = new long[work.callers()];
        private final List<Caller> granted = new ArrayList<>();
        private int active = work.callers();

        Run(Duration length) {
            this.length = length;
            this.window = Sample.Window.after(work.callers(), length);
            this.recorder = new Sample.Recorder(window);
        }

        Sample drive(Selector selector, List<HttpConnection> connections) throws IOException {
            for (int number = 0; number < connections.size(); number++) {
                Caller caller = new Caller(number, connections.get(number));
                caller.connection.register(selector, caller);
                caller.acquire();
            }
            while (active > 0) {
                if (selector.select(key -> ((Caller) key.attachment()).receive(), ThreadLoad.PATIENCE.toMillis())
                        == 0) {
                    throw new IllegalStateException(active + " callers got no answer");
                }
                // All of these have been granted, and none has asked to release.
                Exclusion.require(!contended || granted.size() <= 1);
                granted.forEach(Caller::release);
                granted.clear();
            }
            return Sample.of(length, List.of(recorder));
        }

        private final class Caller {
            private final int number;
            private final HttpConnection connection;
            private long began;
            private String lease = "";

            Caller(int number, HttpConnection connection) {
                this.number = number;
                this.connection = connection;
            }

            void acquire() {
                began = System.nanoTime();
                lease = "";
                connection.send("POST", "/v1/locks/" + lock + "/" + work.key(number) + query, "", "");
            }

            void release() {
                connection.send("DELETE", lease, "", "");
            }

            void receive() {
                Answer answer = connection.receive();
                if (answer == null) {
                    return;
                }
                if (lease.isEmpty()) {
                    lease = answer.expect(201).header("location");
                    checkToken(Long.parseLong(answer.header("leasehold-token")));
                    granted.add(this);
                    return;
                }
                answer.expect(204);
                recorder.finished(began);
                if (window.isOver()) {
                    active--;
                    connection.close();
                } else {
                    acquire();
                }
            }

            private void checkToken(long token) {
                int key = contended ? 0 : number;
                if (work.keys() != Work.Keys.NEW && token <= lastTokens[key]) {
                    throw new IllegalStateException("token " + token + " was granted after " + lastTokens[key]);
                }
                lastTokens[key] = token;
            }
        }
    }
}
