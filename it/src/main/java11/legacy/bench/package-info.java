/** The applications that the whole-process benchmarks measure. */
package legacy.bench;
