/** The main that lets a test call an application's static methods, and what the two exchange. */
package legacy.remote;
