package dev.leasehold.crds;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DurationsTest {
    @ParameterizedTest
    @CsvSource({"0,PT0S", "500ms,PT0.5S", "1.5s,PT1.5S", "1m30s,PT90S", ".5h,PT30M", "2h45m,PT165M", "7us,PT0.000007S"})
    void readsWhatKubernetesDoes(String text, Duration expected) {
        assertThat(Durations.parse(text)).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "15", "-1s", "1 s", "1d", "1S", "s", "1s ", "1,5s", "1e3s", "١s", "PT1S", "2562048h"})
    void refusesAnythingElse(String text) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Durations.parse(text))
                .withMessageContaining(text);
    }

    @ParameterizedTest
    @ValueSource(strings = {"0s", "250ms", "1.5s", "15s", "1m30s", "10m", "8760h", "1h0.001s"})
    void writesTheShortForm(String text) {
        assertThat(Durations.format(Durations.parse(text))).isEqualTo(text);
    }

    @Test
    void readsBackWhatItWrote() {
        Random random = new Random(1);
        for (int i = 0; i < 10_000; i++) {
            Duration duration = Duration.ofNanos(random.nextLong() >>> random.nextInt(1, 64));
            assertThat(Durations.parse(Durations.format(duration))).isEqualTo(duration);
        }
    }

    @Test
    void noiseIsReadOrRefusedWithAReason() {
        Random random = new Random(2);
        String alphabet = "0123456789..smhnu -+e";
        for (int i = 0; i < 20_000; i++) {
            StringBuilder text = new StringBuilder();
            random.ints(random.nextInt(8), 0, alphabet.length()).forEach(at -> text.append(alphabet.charAt(at)));
            try {
                assertThat(Durations.parse(text.toString()).isNegative()).isFalse();
            } catch (IllegalArgumentException e) {
                assertThat(e).hasMessageStartingWith("'" + text + "' is ");
            }
        }
    }
}
