package dev.icepilot.core.decide;

import java.io.Serializable;
import java.util.Map;

/** Gives each table its settings. */
public interface TableSettings extends Serializable {
  /** Throws an {@link dev.icepilot.core.InputException} for a property whose value is bad. */
  AdvisorSettings of(String table, Map<String, String> properties);
}
