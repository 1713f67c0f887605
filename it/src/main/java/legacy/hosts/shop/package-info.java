/** A web application, which tests pack into a WAR. */
package legacy.hosts.shop;
