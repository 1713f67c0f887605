/** jcstress tests. Each names the outcomes that a race may have; any other fails the build. */
package dev.resilience.stress;
