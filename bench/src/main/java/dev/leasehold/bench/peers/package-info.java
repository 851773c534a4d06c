/** Other lock products, each used as its own manual advises. */
@NullMarked
package dev.leasehold.bench.peers;

import org.jspecify.annotations.NullMarked;
