/** Starts the containers that applications are deployed in. */
package legacy.hosts.containers;
