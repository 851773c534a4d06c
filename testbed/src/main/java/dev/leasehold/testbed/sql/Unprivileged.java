package dev.leasehold.testbed.sql;

import dev.leasehold.testbed.Programs;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** For programs that refuse to run as root. */
final class Unprivileged {
    private static final String NOBODY = "65534";

    private Unprivileged() {}

    /** Under root, hands the folder to {@code nobody} and gives a command that becomes that user in the same process. */
    static List<String> command(Path folder, List<String> command) {
        if (!System.getProperty("user.name").equals("root")) {
            return command;
        }
        Programs.run(List.of("chown", "-R", NOBODY + ":" + NOBODY, folder.toString()));
        // Under a fake clock, that variable would name a semaphore which only root may open.
        List<String> wrapped = new ArrayList<>(List.of("env", "-u", "FAKETIME_SHARED"));
        wrapped.addAll(List.of("setpriv", "--reuid", NOBODY, "--regid", NOBODY, "--clear-groups"));
        wrapped.addAll(command);
        return wrapped;
    }
}
