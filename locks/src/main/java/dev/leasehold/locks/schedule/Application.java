package dev.leasehold.locks.schedule;

import dev.leasehold.locks.settings.LocalEndpoint;
import java.util.Map;
import java.util.function.Consumer;

/** The application in this pod, as the schedule sees it. Callbacks come once, on the loop. */
public interface Application {
    boolean terminating();

    /** Connects and sends nothing yet, so that an application which is not listening uses up no attempt. */
    void connect(LocalEndpoint endpoint, Consumer<Call> connected, Runnable notListening);

    interface Call {
        /**
         * Sends the request.
         *
         * @param answered gets the status once the response has ended
         * @param broken gets the reason, if the connection ends before the response does
         */
        void post(Map<String, String> headers, Consumer<Integer> answered, Consumer<String> broken);

        void hangUp();
    }
}
