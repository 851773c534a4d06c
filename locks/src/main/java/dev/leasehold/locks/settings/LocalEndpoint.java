package dev.leasehold.locks.settings;

/** An HTTP endpoint of the application, on the pod's loopback. The path starts with '/'. */
public record LocalEndpoint(int port, String path) {}
