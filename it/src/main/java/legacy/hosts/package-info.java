/** Application code that needs java.base alone, so that it runs in every host. */
package legacy.hosts;
