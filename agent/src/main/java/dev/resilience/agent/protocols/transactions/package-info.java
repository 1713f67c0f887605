/** What the clients of databases and of brokers both have to know about transactions. */
package dev.resilience.agent.protocols.transactions;
