/** Applications that make many calls at once. */
package legacy.crowd;
