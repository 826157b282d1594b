package dev.icepilot.core.reads;

import dev.icepilot.core.logs.TableResolver;
import dev.icepilot.core.workload.Filter;
import dev.icepilot.core.workload.Scan;
import java.util.List;

/**
 * One appearance of a table in a query: its filter, and the field ids that it reads and joins on.
 */
public record TableRead(
    TableResolver.Found table,
    Filter filter,
    List<Integer> columns,
    List<Integer> joinColumns,
    Scan.Details details) {}
