/** The jar as a stranger gets it: what it holds, how it is built, and where it runs. */
package dev.resilience.it.release;
