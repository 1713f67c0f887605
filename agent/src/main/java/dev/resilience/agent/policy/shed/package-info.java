/** Turning a share of calls away, while the process is short of CPU or a target is warming up. */
package dev.resilience.agent.policy.shed;
