package dev.resilience.rules;

/** The {@code shed} section. */
public final class ShedSettings {
  /** The share of the process's processors, from 0 to 100, above which calls are turned away. */
  public final double cpu;

  public ShedSettings(double cpu) {
    this.cpu = cpu;
  }
}
