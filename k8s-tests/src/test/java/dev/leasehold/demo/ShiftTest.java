package dev.leasehold.demo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.leasehold.cluster.Line;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class ShiftTest {
    @Test
    void aHandOverIsTwoShifts() {
        assertThat(Shift.in(List.of(work(1, "a", 7), work(2, "a", 7), work(3, "b", 9))))
                .containsExactly(
                        new Shift("a", 7, Instant.ofEpochSecond(1), Instant.ofEpochSecond(2)),
                        new Shift("b", 9, Instant.ofEpochSecond(3), Instant.ofEpochSecond(3)));
    }

    @Test
    void workAfterASuccessorHasBegunIsAnOverlap() {
        assertThatIllegalStateException()
                .isThrownBy(() -> Shift.in(List.of(work(1, "a", 7), work(2, "b", 9), work(3, "a", 7))));
    }

    @Test
    void twoPodsWithOneTokenAreAnOverlap() {
        assertThatIllegalStateException().isThrownBy(() -> Shift.in(List.of(work(1, "a", 7), work(2, "b", 7))));
    }

    private static Line work(int second, String pod, long token) {
        return new Line(Instant.ofEpochSecond(second), pod, Shift.WORKING + token);
    }
}
