package dev.leasehold.locks.store.redis;

import static dev.leasehold.locks.store.redis.Replies.list;
import static dev.leasehold.locks.store.redis.Replies.text;

import dev.leasehold.locks.store.Stamp;
import dev.leasehold.locks.store.Survey;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What sessions.lua answers: a lock's state hash on one server, after the action.
 *
 * @param isVoid the action found its epoch or its session void
 * @param server the server's present identity
 */
record LockState(boolean isVoid, long storeMillis, String server, Map<String, String> fields) {
    private static final String SESSION = "session:";

    /** Runs an action of sessions.lua. Its arguments are texts and whole numbers. */
    static LockState after(
            LockScripts scripts, Deadline deadline, String epoch, String session, String action, Object... arguments) {
        var encoded = new Arguments().add(action);
        for (Object argument : arguments) {
            encoded.add(argument.toString());
        }
        LockScripts.Reply reply = scripts.run(Script.SESSIONS, epoch, session, encoded, deadline);
        List<?> pairs = list(reply.answer().get(2));
        Map<String, String> fields = new HashMap<>();
        for (int i = 0; i < pairs.size(); i += 2) {
            fields.put(text(pairs.get(i)), text(pairs.get(i + 1)));
        }
        return new LockState(
                reply.status() == LockScripts.Status.VOID,
                Replies.number(reply.answer().getFirst()),
                text(reply.answer().get(1)),
                fields);
    }

    /** The current epoch, or empty. */
    String epoch() {
        return server.equals(field("server")) ? field("epoch") : "";
    }

    /** Empty if it is missing. */
    String field(String name) {
        return fields.getOrDefault(name, "");
    }

    /** Zero if it is missing. */
    long number(String name) {
        return Long.parseLong(fields.getOrDefault(name, "0"));
    }

    /** Whether this Redlock node counts toward a majority of that epoch. */
    boolean votesIn(String epoch) {
        return !epoch.isEmpty() && epoch().equals(epoch) && !fields.containsKey("late");
    }

    @Nullable
    Stamp began() {
        return field("began").isEmpty() ? null : stamp(field("began").split(" ", 2), 0);
    }

    List<Survey.Session> sessions() {
        return fields.entrySet().stream()
                .filter(field -> field.getKey().startsWith(SESSION))
                .map(field -> {
                    String[] parts = field.getValue().split(" ", 4);
                    return new Survey.Session(
                            field.getKey().substring(SESSION.length()), parts[3], parts[0], stamp(parts, 1));
                })
                .toList();
    }

    private static Stamp stamp(String[] parts, int at) {
        return new Stamp(Long.parseLong(parts[at]), Long.parseLong(parts[at + 1]));
    }
}
