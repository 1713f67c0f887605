/** Applications that show how the agent starts and what it leaves visible. */
package legacy.startup;
