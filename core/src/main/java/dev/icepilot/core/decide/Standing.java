package dev.icepilot.core.decide;

import dev.icepilot.core.codec.Codec;
import dev.icepilot.core.codec.Wire;
import dev.icepilot.core.layout.Layout;
import dev.icepilot.core.layout.LayoutJson;
import dev.icepilot.core.message.MessageJson;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * The last rewrite that was requested for a table, which keeps later reviews steady.
 *
 * @param snapshotId the snapshot that the request named
 * @param open whether every review since has still wanted the rewrite
 */
public record Standing(Layout layout, long snapshotId, boolean open) {
  public static final Codec<Standing> CODEC =
      new Codec<>() {
        @Override
        public int version() {
          return 1;
        }

        @Override
        public void write(Standing standing, DataOutput out) throws IOException {
          Wire.writeText(LayoutJson.write(standing.layout).toString(), out);
          out.writeLong(standing.snapshotId);
          out.writeBoolean(standing.open);
        }

        @Override
        public Standing read(int version, DataInput in) throws IOException {
          return new Standing(
              LayoutJson.read(MessageJson.tree(Wire.readText(in))),
              in.readLong(),
              in.readBoolean());
        }
      };

  /**
   * Whether a rewrite to this layout has been asked for already. It is asked for again only if it
   * had ceased to be needed and the table has changed since, as when appends erode a rewrite.
   */
  boolean covers(Layout wanted, long snapshot) {
    return layout.id().equals(wanted.id()) && (open || snapshot == snapshotId);
  }

  Standing withOpen(boolean stillWanted) {
    return new Standing(layout, snapshotId, stillWanted);
  }
}
