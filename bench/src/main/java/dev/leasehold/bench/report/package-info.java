/** Figures as Markdown and SVG. */
@NullMarked
package dev.leasehold.bench.report;

import org.jspecify.annotations.NullMarked;
