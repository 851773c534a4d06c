package dev.leasehold.locks.settings;

/** Both parts are Kubernetes names: lower-case letters, digits, '-' and '.'. */
public record LockName(String namespace, String name) {
    @Override
    public String toString() {
        return namespace + "/" + name;
    }
}
