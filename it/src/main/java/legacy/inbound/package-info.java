/** A web application's filter and servlets. */
package legacy.inbound;
