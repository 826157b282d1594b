package dev.icepilot.advisor.fleet;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.icepilot.api.codec.Codec;
import dev.icepilot.api.message.CompactionRequest;
import dev.icepilot.api.message.CompactionResult;
import dev.icepilot.api.message.Message;
import dev.icepilot.api.message.MessageJson;
import dev.icepilot.api.options.MaintenanceWindows;
import dev.icepilot.api.options.Options;
import dev.icepilot.api.options.PolicyOptions;
import dev.icepilot.api.options.Settings;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** Holds requests back until the limits allow them, and sends those that pay back soonest first. */
public final class RewriteRequestQueue {
  private static final long DAY = Duration.ofDays(1).toMillis();

  /**
   * The limits over all tables. Times are in milliseconds.
   *
   * @param dailyBytes the most that is requested within any 24 hours; 0 for no limit
   * @param maxConcurrent 0 for no limit
   * @param maxWait after which a request goes before all that have waited less
   * @param timeout after which a request without a result no longer holds a slot
   */
  public record Limits(long dailyBytes, int maxConcurrent, long maxWait, long timeout)
      implements Serializable {
    public static Limits from(Settings settings) {
      return new Limits(
          settings.get(PolicyOptions.DAILY_BYTES),
          settings.get(PolicyOptions.MAX_CONCURRENT),
          settings.get(PolicyOptions.MAX_WAIT).toMillis(),
          settings.get(Options.COMPACT_MAX_AGE).toMillis());
    }

    public boolean areSet() {
      return dailyBytes > 0 || maxConcurrent > 0;
    }
  }

  /** A request, and since when its table has been waiting. */
  public record Ticket(
      @JsonProperty("request") CompactionRequest request, @JsonProperty("since") long since) {}

  /** A request that was sent. */
  public record Release(
      @JsonProperty("id") String id,
      @JsonProperty("table") String table,
      @JsonProperty("bytes") long bytes,
      @JsonProperty("time") long time) {
    private Release charging(long used) {
      return new Release(id, table, used, time);
    }
  }

  /**
   * All that the queue stores.
   *
   * @param latest for each subject, the id of the last request that was sent
   */
  public record State(
      @JsonProperty("queue") List<Ticket> queue,
      @JsonProperty("running") List<Release> running,
      @JsonProperty("spent") List<Release> spent,
      @JsonProperty("latest") Map<String, String> latest) {
    public static final State EMPTY = new State(List.of(), List.of(), List.of(), Map.of());
    public static final Codec<State> CODEC = MessageJson.codec(State.class);
  }

  private final Limits limits;
  private final List<Ticket> queue;
  private final List<Release> running;
  private final List<Release> spent;
  private final Map<String, String> latest;

  public RewriteRequestQueue(Limits limits, State state) {
    this.limits = limits;
    queue = new ArrayList<>(state.queue);
    running = new ArrayList<>(state.running);
    spent = new ArrayList<>(state.spent);
    latest = new HashMap<>(state.latest);
  }

  public State state() {
    return new State(
        List.copyOf(queue), List.copyOf(running), List.copyOf(spent), Map.copyOf(latest));
  }

  public boolean isWaiting() {
    return !queue.isEmpty();
  }

  /** Takes a table's request, or the result by which it withdraws one. */
  public void take(Message message, long now) {
    if (message instanceof CompactionRequest request) {
      offer(request, now);
    } else if (message instanceof CompactionResult withdrawal) {
      withdraw(withdrawal.requestId());
    }
  }

  /** A request that replaces another takes over its place. One that was sent is not sent again. */
  private void offer(CompactionRequest request, long now) {
    if (!request.id().equals(latest.get(request.subject()))
        && queue.stream().noneMatch(ticket -> ticket.request.id().equals(request.id()))) {
      Stream<Ticket> earlier =
          queue.stream().filter(ticket -> ticket.request.subject().equals(request.subject()));
      queue.add(new Ticket(request, earlier.mapToLong(Ticket::since).min().orElse(now)));
    }
  }

  /** Takes a request out of the queue. One that was sent runs on. */
  private void withdraw(String id) {
    queue.removeIf(ticket -> ticket.request.id().equals(id));
  }

  /**
   * Frees a request's slot, and charges the budget with what it has rewritten, unless that is
   * {@code Long.MAX_VALUE} for unknown.
   */
  public void ended(String id, long rewrittenBytes) {
    if (running.removeIf(release -> release.id.equals(id))) {
      spent.replaceAll(
          sent ->
              sent.id.equals(id) && rewrittenBytes != Long.MAX_VALUE
                  ? sent.charging(rewrittenBytes)
                  : sent);
    }
  }

  /** The requests that may go now. */
  public List<CompactionRequest> dispatch(long now) {
    running.removeIf(release -> now - release.time >= limits.timeout);
    // A request above the budget goes alone, and uses up that of as many days as it needs.
    double daily = limits.dailyBytes == 0 ? Double.POSITIVE_INFINITY : limits.dailyBytes;
    spent.removeIf(release -> now - release.time >= DAY * Math.max(1, release.bytes / daily));
    long used = spent.stream().mapToLong(Release::bytes).sum();
    int reserved = 0;
    List<CompactionRequest> sent = new ArrayList<>();
    for (Ticket ticket : inTurn(now)) {
      CompactionRequest request = ticket.request;
      if (limits.maxConcurrent > 0 && running.size() + reserved >= limits.maxConcurrent) {
        break;
      }
      boolean fits =
          limits.dailyBytes == 0 || used == 0 || used + request.bytes() <= limits.dailyBytes;
      if (fits && new MaintenanceWindows(request.windows()).isOpen(now)) {
        send(ticket, now);
        sent.add(request);
        used += request.bytes();
      } else if (isOverdue(ticket, now)) {
        // Its bytes and a slot are set aside, or others could pass it for ever.
        reserved++;
        used += request.bytes();
      }
    }
    return sent;
  }

  /** Each subject's oldest ticket. */
  private List<Ticket> inTurn(long now) {
    Set<String> subjects = new HashSet<>();
    Comparator<Ticket> order =
        Comparator.<Ticket>comparingLong(one -> isOverdue(one, now) ? one.since : Long.MAX_VALUE)
            .thenComparing(
                one -> Objects.requireNonNullElse(one.request.paybackDays(), Double.MAX_VALUE))
            .thenComparing(one -> one.request.table());
    return queue.stream()
        .filter(ticket -> subjects.add(ticket.request.subject()))
        .sorted(order)
        .toList();
  }

  private boolean isOverdue(Ticket ticket, long now) {
    return now - ticket.since >= limits.maxWait;
  }

  private void send(Ticket ticket, long now) {
    CompactionRequest request = ticket.request;
    withdraw(request.id());
    latest.put(request.subject(), request.id());
    if (limits.areSet()) {
      Release release = new Release(request.id(), request.table(), request.bytes(), now);
      running.add(release);
      spent.add(release);
    }
  }
}
