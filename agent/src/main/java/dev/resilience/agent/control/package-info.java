/**
 * What the command line asks of a running agent, and how: a private folder for questions and
 * answers, the status table, and suggested rules. It only reads the guards.
 */
package dev.resilience.agent.control;
