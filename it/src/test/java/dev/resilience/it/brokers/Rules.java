package dev.resilience.it.brokers;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/**
 * Gives a test of a {@link BrokerSuite} one or two rules. They are all in the file from the start,
 * since a reload takes a second.
 */
@Retention(RetentionPolicy.RUNTIME)
@interface Rules {
  /** The settings of each rule, as in {@code timeout: 1s, mode: shadow}. */
  String[] value();

  /** The pattern of each rule. */
  String[] patterns() default {"*", "*"};
}
