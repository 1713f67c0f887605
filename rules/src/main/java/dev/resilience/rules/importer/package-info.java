/**
 * Turns Resilience4j's and Hystrix's configuration into a rules file. Files become properties,
 * properties and annotations become drafts of rules, and drafts become text. It reads no class file
 * and no environment variable, and the running agent never loads it.
 */
package dev.resilience.rules.importer;
