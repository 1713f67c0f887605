/** Runs programs side by side, hands each step to its client, and records how the step ended. */
package legacy.hunt.run;
