package dev.icepilot.job.config;

import dev.icepilot.core.InputException;
import java.time.DateTimeException;

/**
 * A setting, with its default as a user would write it.
 *
 * @param format what a value must look like, to complete "expected ..."
 */
public record Option<T>(String key, String defaultValue, Format<T> format, String description) {

  T parse(String text) {
    try {
      return format.parser().apply(text.strip());
    } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
      throw new InputException(
          "option " + key + " is \"" + text + "\"; expected " + format.expectation(), e);
    }
  }
}
