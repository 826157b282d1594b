package dev.icepilot.core.logs;

import dev.icepilot.core.workload.Filter;
import java.util.List;

/**
 * One appearance of a table in a query: its filter, and the field ids that it reads and joins on.
 */
record TableRead(
    TableResolver.Found table, Filter filter, List<Integer> columns, List<Integer> joinColumns) {}
