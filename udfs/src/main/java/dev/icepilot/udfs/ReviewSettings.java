package dev.icepilot.udfs;

import dev.icepilot.core.decide.AdvisorSettings;
import dev.icepilot.lake.CatalogSettings;
import dev.icepilot.lake.ReadBudget;
import java.io.Serializable;

/**
 * All that a review needs besides the table's state.
 *
 * @param model the ranking model's PMML, which travels with the job
 */
public record ReviewSettings(
    CatalogSettings catalog, ReadBudget budget, AdvisorSettings advisor, byte[] model)
    implements Serializable {}
