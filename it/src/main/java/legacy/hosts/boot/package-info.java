/** A Spring Boot application, which tests pack into a fat jar. */
package legacy.hosts.boot;
