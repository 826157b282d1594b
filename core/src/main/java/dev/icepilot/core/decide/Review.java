package dev.icepilot.core.decide;

import dev.icepilot.core.message.CompactionRequest;
import dev.icepilot.core.message.CompactionResult;
import dev.icepilot.core.message.Drift;
import dev.icepilot.core.message.Message;
import dev.icepilot.core.message.Profile;
import dev.icepilot.core.message.Recommendation;
import dev.icepilot.core.sample.Sample;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The outcome of looking at one table once: what to publish, and what to remember.
 *
 * @param withdrawal tells the fleet that an earlier request is no longer wanted; it is not
 *     published
 */
public record Review(
    Recommendation recommendation,
    Optional<CompactionRequest> request,
    Optional<CompactionResult> withdrawal,
    List<Drift> drifts,
    Profile profile,
    Sample sample,
    Optional<Standing> standing,
    Memory memory) {
  /**
   * A withdrawal comes last, so that a request that replaces another takes its place in the queue.
   */
  public List<Message> messages() {
    return Stream.of(
            Stream.of(profile),
            drifts.stream(),
            Stream.of(recommendation),
            request.stream(),
            withdrawal.stream())
        .<Message>flatMap(Function.identity())
        .toList();
  }
}
