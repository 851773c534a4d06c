package dev.leasehold.crds.spec;

/** The forms of text that the CRD and the sidecar both accept. They mean the same to Go and to Java. */
public final class Syntax {
    private static final String LABEL = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";

    public static final String DNS_LABEL = "^" + LABEL + "$";
    public static final String OBJECT_NAME = "^" + LABEL + "([.]" + LABEL + ")*$";
    public static final String ADDRESS = "^([-A-Za-z0-9_.]+|\\[[0-9A-Fa-f:.]+\\]):[0-9]{1,5}$";
    public static final String PREFIX = "^[A-Za-z0-9][-A-Za-z0-9_.]{0,62}$";
    public static final String MASTER_NAME = "^[-A-Za-z0-9_.]{1,128}$";
    public static final String DATABASE = "^[-A-Za-z0-9_$]{1,64}$";
    public static final String PATH = "^/([-A-Za-z0-9._~!$&'()*+,;=:@/?]|%[0-9A-Fa-f]{2})*$";

    /** CEL: the field is a duration. Rules begin with it, so that a malformed one gets their message. */
    static final String IS_DURATION = "self.matches('^(0|(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))+)$')";

    /** CEL: the field is a duration within the bounds of {@code maxHold} and {@code minHold}. */
    static final String IS_HOLD =
            IS_DURATION + " && duration(self) >= duration('1ms') && duration(self) <= duration('8760h')";

    /** Ends the message of each rule that keeps a lock on its store. */
    static final String FIXED = " cannot change, or pods with old and new settings could both hold the lock;"
            + " delete the lock and create it again";

    private Syntax() {}
}
