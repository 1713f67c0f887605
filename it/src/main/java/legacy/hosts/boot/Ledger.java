package legacy.hosts.boot;

/** Each method writes a row, and then fails the first so many times for that account. */
interface Ledger {
  void book(String account, int failures);

  void post(String account, int failures);
}
