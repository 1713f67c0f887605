/** Applications that run short of heap, stack or threads. */
package legacy.limits;
