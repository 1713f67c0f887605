/** An application that calls HTTP servers, a database and its own methods for as long as asked. */
package legacy.soak;
