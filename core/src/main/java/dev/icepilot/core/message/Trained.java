package dev.icepilot.core.message;

/** A model that was written, judged on unseen tables beside the estimate that it corrects. */
public record Trained(
    String path, long seed, int examples, int heldOutTables, Accuracy model, Accuracy estimateAlone)
    implements Message {

  /**
   * How well the simulated candidates of unseen tables are ranked.
   *
   * @param logError the mean absolute error of the log of the share of rows read
   * @param firstPickExcess how much more the favourite reads than the best of them, as a geometric
   *     mean over tables
   * @param shortlistExcess the same for the best of the favourites that a search would simulate
   */
  public record Accuracy(double logError, double firstPickExcess, double shortlistExcess) {}

  @Override
  public MessageType type() {
    return MessageType.TRAINED;
  }
}
