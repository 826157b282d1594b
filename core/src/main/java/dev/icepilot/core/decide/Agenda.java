package dev.icepilot.core.decide;

import dev.icepilot.core.codec.Codec;
import dev.icepilot.core.workload.TableRef;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * Where a table stands in its cycle of reviews. All times are ticks, or {@link #NEVER}.
 *
 * @param next the tick that the table's timer is set for
 * @param last the latest tick that has passed
 * @param news the latest tick by which the scans or the table had changed
 * @param settled the latest tick whose review has ended, well or badly
 * @param reviewed the latest tick whose review succeeded
 * @param active when scans last arrived
 */
public record Agenda(
    TableRef table, long next, long last, long news, long settled, long reviewed, long active) {
  public static final long NEVER = Long.MIN_VALUE;

  public static final Codec<Agenda> CODEC =
      new Codec<>() {
        @Override
        public int version() {
          return 1;
        }

        @Override
        public void write(Agenda agenda, DataOutput out) throws IOException {
          TableRef.CODEC.write(agenda.table, out);
          for (long time :
              new long[] {
                agenda.next,
                agenda.last,
                agenda.news,
                agenda.settled,
                agenda.reviewed,
                agenda.active
              }) {
            out.writeLong(time);
          }
        }

        @Override
        public Agenda read(int version, DataInput in) throws IOException {
          return new Agenda(
              TableRef.CODEC.read(1, in),
              in.readLong(),
              in.readLong(),
              in.readLong(),
              in.readLong(),
              in.readLong(),
              in.readLong());
        }
      };

  public static Agenda start(TableRef table) {
    return new Agenda(table, NEVER, NEVER, NEVER, NEVER, NEVER, NEVER);
  }

  /** Whether a tick has passed that no review has answered. Ticks that pile up share one. */
  public boolean isDue() {
    return last > settled;
  }

  /** Whether a review could conclude anything new. */
  public boolean hasNews() {
    return news > reviewed;
  }

  public Agenda withNext(long tick) {
    return new Agenda(table, tick, last, news, settled, reviewed, active);
  }

  public Agenda passed(long tick) {
    return new Agenda(table, NEVER, tick, news, settled, reviewed, active);
  }

  public Agenda withNews() {
    return new Agenda(table, next, last, last, settled, reviewed, active);
  }

  public Agenda activeAt(long time) {
    return new Agenda(table, next, last, news, settled, reviewed, time);
  }

  /** A review that did not succeed leaves the news standing, so the next tick tries again. */
  public Agenda settledAt(long tick) {
    return new Agenda(table, next, last, news, tick, reviewed, active);
  }

  public Agenda reviewedAt(long tick) {
    return new Agenda(table, next, last, news, tick, tick, active);
  }
}
