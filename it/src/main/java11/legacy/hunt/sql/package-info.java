/** Statements, transactions and locks, through each pool and transaction manager. */
package legacy.hunt.sql;
