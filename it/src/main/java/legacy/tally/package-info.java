/** A client library that the released agent knows nothing of, and an application that uses it. */
package legacy.tally;
