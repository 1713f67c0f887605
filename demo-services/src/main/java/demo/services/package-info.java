/**
 * Four ordinary services, Storefront (A) to Orders (B) to Inventory (C) to Warehouse (D). They have
 * no timeouts, no resilience code and no dependency on the agent.
 */
package demo.services;
