package dev.leasehold.operator.webhook;

import static org.assertj.core.api.Assertions.assertThat;

import java.security.GeneralSecurityException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;

class IdentityTest {
    @Test
    void survivesItsSecretAndFallsDueLongBeforeItExpires() throws GeneralSecurityException {
        Instant now = Instant.parse("2030-01-01T00:00:00Z");
        Identity identity = Identity.issue("hook.system.svc", now);

        assertThat(Identity.from(identity.entries())).contains(identity);
        assertThat(identity.issued()).isEqualTo(now);
        assertThat(identity.isDue(now.plus(Duration.ofDays(270)))).isFalse();
        assertThat(identity.isDue(identity.expires().minus(Duration.ofDays(89))))
                .isTrue();
    }

    @Test
    void aDamagedSecretHoldsNone() {
        assertThat(Identity.from(Map.of())).isEmpty();
        assertThat(Identity.certificates("bm90IFBFTQ==")).isEmpty();
    }
}
