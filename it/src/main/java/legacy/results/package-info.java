/** Methods whose outcome takes some finding: in a future, a publisher, a lambda or an exception. */
package legacy.results;
