package dev.icepilot.advisor.cost;

import dev.icepilot.api.engine.EngineProfile;
import dev.icepilot.api.scan.Scan;

/**
 * What one scan has its engine do, and the formula's cost for that, in bytes.
 *
 * @param planningCost which no layout changes
 * @param requestCost for waiting on requests for data
 * @param dataCost for all else: fetching, decoding and joining
 * @param passingRows of the table, which its engine goes on to work with under any layout
 * @param columnBytes of the scan's columns, in the rows that it reads
 * @param textBytes the part of those that is in strings and other values of varying width
 * @param tasks that open a file
 */
public record ScanWork(
    Scan scan,
    EngineProfile reader,
    double planningCost,
    double requestCost,
    double dataCost,
    double rows,
    double passingRows,
    double columnBytes,
    double textBytes,
    double requests,
    double tasks) {
  public double cost() {
    return planningCost + requestCost + dataCost;
  }

  /** The work of a scan that stops after a part of what it would read. */
  ScanWork stoppingAt(double part) {
    return new ScanWork(
        scan,
        reader,
        planningCost,
        part * requestCost,
        part * dataCost,
        part * rows,
        part * passingRows,
        part * columnBytes,
        part * textBytes,
        part * requests,
        part * tasks);
  }

  /** The same scan's work on both sets of files. */
  ScanWork plus(ScanWork other) {
    return new ScanWork(
        scan,
        reader,
        planningCost + other.planningCost,
        requestCost + other.requestCost,
        dataCost + other.dataCost,
        rows + other.rows,
        passingRows + other.passingRows,
        columnBytes + other.columnBytes,
        textBytes + other.textBytes,
        requests + other.requests,
        tasks + other.tasks);
  }
}
