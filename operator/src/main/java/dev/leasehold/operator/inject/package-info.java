/** What a labelled pod is given, and how to recognise it afterwards. */
@NullMarked
package dev.leasehold.operator.inject;

import org.jspecify.annotations.NullMarked;
