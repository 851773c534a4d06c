package dev.leasehold.testbed.sql;

import dev.leasehold.testbed.Folders;
import dev.leasehold.testbed.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** PostgreSQL. On SIGTERM it waits for its clients to leave, so tests stop it with {@link #kill()}. */
public final class PostgresServer extends SqlServer {
    private static final Path PROGRAM = Path.of(Programs.need("postgres"));

    public PostgresServer() {
        super("postgresql", "postgresql");
    }

    /** Starts a standby that streams from the primary at this port, which may be a link's. */
    public static PostgresServer standbyOf(int primaryPort) {
        PostgresServer standby = new PostgresServer();
        String primary = "host=127.0.0.1 port=" + primaryPort + " user=" + ADMIN + " password=" + PASSWORD;
        Programs.run(List.of(
                beside("pg_basebackup"),
                "--dbname=" + primary,
                "--pgdata=" + standby.data(),
                "--write-recovery-conf",
                "--checkpoint=fast",
                "--no-sync"));
        standby.start();
        return standby;
    }

    public void promote() {
        execute(NAME, "SELECT pg_promote()");
    }

    @Override
    protected List<String> command() throws IOException {
        copyTemplate("postgres", PostgresServer::initialise);
        Files.deleteIfExists(pidFile());
        List<String> command = new ArrayList<>(List.of(
                PROGRAM.toString(),
                "-D",
                data().toString(),
                "--port=" + port(),
                "--listen_addresses=127.0.0.1",
                "--unix_socket_directories=",
                "--max_connections=200",
                // Keeps what a killed server leaves behind inside its folder.
                "--dynamic_shared_memory_type=mmap"));
        authority()
                .ifPresent(tls -> command.addAll(List.of(
                        "--ssl=on", "--ssl_cert_file=" + tls.certificateFile(), "--ssl_key_file=" + tls.keyFile())));
        return Unprivileged.command(folder(), command);
    }

    private static void initialise(Path data) {
        Path folder = data.resolveSibling("");
        Folders.write(folder.resolve("password"), PASSWORD);
        Folders.write(folder.resolve("setup.sql"), """
                CREATE ROLE %1$s LOGIN PASSWORD '%2$s'
                CREATE DATABASE %1$s OWNER %1$s
                """.formatted(NAME, PASSWORD));
        String script = """
                "$1" -D data -U "$3" --pwfile=password -A scram-sha-256 -E UTF8 --no-locale --no-sync
                "$2" --single -F -D data -c exit_on_error=on postgres <setup.sql
                """;
        Programs.run(Unprivileged.command(
                folder,
                List.of(
                        "env",
                        "-C",
                        folder.toString(),
                        "sh",
                        "-ec",
                        script,
                        "sh",
                        beside("initdb"),
                        PROGRAM.toString(),
                        ADMIN)));
    }

    private static String beside(String program) {
        return PROGRAM.resolveSibling(program).toString();
    }

    /** The port opens before recovery has ended. The server's state is the last line of this file. */
    @Override
    protected boolean listens() {
        return Files.exists(pidFile()) && Folders.read(pidFile()).strip().matches("(?s).*\n(ready|standby)");
    }

    private Path pidFile() {
        return data().resolve("postmaster.pid");
    }
}
