package dev.leasehold.crds;

import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The path of a field in a manifest, with the checks that name it when they fail. */
record Field(String path) {
    Field at(String child) {
        return new Field(path + "." + child);
    }

    SpecException refusal(String reason) {
        return new SpecException(path, reason);
    }

    void check(boolean holds, String reason) {
        if (!holds) {
            throw refusal(reason);
        }
    }

    <T> T required(@Nullable T value) {
        if (value == null) {
            throw refusal("is required");
        }
        return value;
    }

    String matching(@Nullable String value, String syntax, String expected) {
        String text = required(value);
        check(text.length() <= 1024, "is longer than 1024 characters");
        check(text.matches(syntax), "'" + text + "' is not " + expected);
        return text;
    }

    int between(@Nullable Integer value, int least, int most) {
        int number = required(value);
        check(number >= least && number <= most, "must be from " + least + " to " + most + ", not " + number);
        return number;
    }

    Duration between(String text, Duration least, Duration most) {
        Duration duration = parsed(() -> Durations.parse(text));
        check(
                duration.compareTo(least) >= 0 && duration.compareTo(most) <= 0,
                "must be from " + Durations.format(least) + " to " + Durations.format(most) + ", not " + text);
        return duration;
    }

    <T> T parsed(Supplier<T> parser) {
        try {
            return parser.get();
        } catch (IllegalArgumentException e) {
            throw refusal(String.valueOf(e.getMessage()));
        }
    }
}
