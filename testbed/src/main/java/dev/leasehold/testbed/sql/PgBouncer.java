package dev.leasehold.testbed.sql;

import dev.leasehold.testbed.Folders;
import dev.leasehold.testbed.Programs;
import dev.leasehold.testbed.Server;
import java.nio.file.Path;
import java.util.List;

/** PgBouncer in transaction mode, which moves its clients among a few connections to the server at every turn. */
public final class PgBouncer extends Server {
    private final int serverPort;

    private PgBouncer(int serverPort) {
        this.serverPort = serverPort;
    }

    public static PgBouncer before(int serverPort) {
        PgBouncer pooler = new PgBouncer(serverPort);
        pooler.start();
        return pooler;
    }

    @Override
    protected List<String> command() {
        Path users =
                Folders.write(folder().resolve("users"), "\"" + SqlServer.NAME + "\" \"" + SqlServer.PASSWORD + "\"\n");
        Path settings = Folders.write(folder().resolve("pgbouncer.ini"), """
                [databases]
                * = host=127.0.0.1 port=%d
                [pgbouncer]
                listen_addr = 127.0.0.1
                listen_port = %d
                unix_socket_dir =
                auth_type = scram-sha-256
                auth_file = %s
                pool_mode = transaction
                default_pool_size = 3
                server_round_robin = 1
                server_login_retry = 1
                """.formatted(serverPort, port(), users));
        return Unprivileged.command(folder(), List.of(Programs.need("pgbouncer"), settings.toString()));
    }
}
