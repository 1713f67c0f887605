/** An application of which several run side by side. */
package legacy.fleet;
