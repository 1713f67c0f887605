/** Makes guards for the dashboard to show. */
package legacy.observe;
