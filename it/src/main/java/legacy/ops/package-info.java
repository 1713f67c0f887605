/** An application whose rules change while it runs. */
package legacy.ops;
