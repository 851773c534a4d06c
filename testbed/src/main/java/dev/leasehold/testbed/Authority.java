package dev.leasehold.testbed;

import java.nio.file.Path;
import java.util.List;

/** A private certificate authority, and a server certificate from it that names {@code localhost} but no IP address. */
public record Authority(Path caFile, Path certificateFile, Path keyFile) {
    public static Authority createIn(Path folder) {
        Authority made = new Authority(folder.resolve("ca.crt"), folder.resolve("tls.crt"), folder.resolve("tls.key"));
        String script = """
                cd "$1"
                new="$2 req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
                $new -subj "/CN=test authority" -keyout ca.key -out ca.crt
                $new -subj /CN=localhost -keyout tls.key -out tls.crt -CA ca.crt -CAkey ca.key \\
                  -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE
                """;
        Programs.run(List.of("sh", "-ec", script, "sh", folder.toString(), Programs.need("openssl")));
        return made;
    }

    public String caPem() {
        return Folders.read(caFile);
    }
}
