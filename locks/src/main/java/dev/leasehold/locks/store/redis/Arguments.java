package dev.leasehold.locks.store.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.args.Rawable;

/** Arguments of a script, encoded once and never copied. */
final class Arguments {
    private final List<Rawable> values = new ArrayList<>();

    static Rawable word(String text) {
        return new Bytes(text.getBytes(UTF_8));
    }

    Arguments add(Rawable value) {
        values.add(value);
        return this;
    }

    Arguments add(byte[] bytes) {
        return add(new Bytes(bytes));
    }

    Arguments add(String text) {
        return add(word(text));
    }

    Arguments add(long number) {
        return add(Long.toString(number));
    }

    Arguments addAll(Arguments more) {
        values.addAll(more.values);
        return this;
    }

    void appendTo(CommandArguments command) {
        values.forEach(command::add);
    }

    @SuppressWarnings("ArrayRecordComponent") // Passed along, never compared or changed.
    private record Bytes(byte[] getRaw) implements Rawable {}
}
