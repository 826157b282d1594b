package dev.icepilot.core.logs;

import com.fasterxml.jackson.databind.JsonNode;
import dev.icepilot.core.InputException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The reports that Iceberg sends to a REST catalog or a metrics reporter. They have no time and no
 * id.
 */
final class ScanReports implements EventFormat {
  @Override
  public List<String> fields() {
    return List.of(
        "report-type",
        "table-name",
        "filter",
        "projected-field-names",
        "metadata/engine-name",
        "metadata/" + LogEvents.OWN_SCAN);
  }

  @Override
  public boolean recognises(JsonNode event) {
    return event.has("report-type") || (event.has("table-name") && event.has("filter"));
  }

  @Override
  public LogEntry decode(JsonNode event, Arrival arrival) {
    if (!event.path("report-type").asText("scan-report").equalsIgnoreCase("scan-report")) {
      return arrival.leftOut(Outcome.OTHER_EVENT);
    }
    if (event.path("metadata").has(LogEvents.OWN_SCAN)) {
      return arrival.leftOut(Outcome.OWN);
    }
    if (!event.path("table-name").asText().contains(".")) {
      throw new InputException("the scan report has no table-name with a namespace");
    }
    return arrival.query(
        Optional.empty(),
        "",
        "",
        "",
        -1,
        new LogEntry.Context(
            "",
            PlainEvents.engine(event.path("metadata").path("engine-name").asText()),
            null,
            new LogEntry.Plan(LogEntry.Plan.Kind.SCAN_REPORT, event.toString()),
            Map.of()));
  }
}
