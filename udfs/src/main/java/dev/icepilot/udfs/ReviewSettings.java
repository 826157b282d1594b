package dev.icepilot.udfs;

import dev.icepilot.core.decide.AdvisorSettings;
import dev.icepilot.lake.CatalogSettings;
import dev.icepilot.lake.ReadBudget;
import java.io.Serializable;

/**
 * All that a review needs besides the table's state.
 *
 * @param model the ranking model's PMML, which travels with the job
 * @param modelPath the file from which newer versions of it are taken; empty if there is none
 */
public record ReviewSettings(
    CatalogSettings catalog,
    ReadBudget budget,
    AdvisorSettings advisor,
    byte[] model,
    String modelPath)
    implements Serializable {}
