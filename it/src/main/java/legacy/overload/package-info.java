/** An application with slow futures and a hunger for CPU. */
package legacy.overload;
