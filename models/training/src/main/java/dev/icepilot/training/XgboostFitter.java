package dev.icepilot.training;

import com.google.common.collect.Lists;
import com.google.common.primitives.Floats;
import dev.icepilot.api.ErrorMessages;
import dev.icepilot.api.InputException;
import jakarta.xml.bind.JAXBException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import ml.dmlc.xgboost4j.java.Booster;
import ml.dmlc.xgboost4j.java.DMatrix;
import ml.dmlc.xgboost4j.java.XGBoost;
import ml.dmlc.xgboost4j.java.XGBoostError;
import org.dmg.pmml.Header;
import org.dmg.pmml.PMML;
import org.jpmml.model.metro.MetroJAXBSerializer;
import org.jpmml.xgboost.FeatureMap;
import org.jpmml.xgboost.HasXGBoostOptions;
import org.jpmml.xgboost.XGBoostUtil;

/** Fits gradient-boosted trees with XGBoost, and exports them as PMML. */
final class XgboostFitter {
  /**
   * How large a model is. JPMML loads and evaluates in proportion to the trees.
   *
   * @param minLeafWeight the least weight of the examples in a leaf
   */
  record Shape(int trees, int depth, int minLeafWeight) {}

  /** The values of the features, what is to be predicted from them, and how much that counts. */
  record Row(List<Float> features, double label, double weight) {}

  private XgboostFitter() {}

  static PMML fit(
      List<String> features, List<Row> rows, Shape shape, long seed, String description) {
    try {
      return export(train(rows, features.size(), shape, seed), features, description);
    } catch (XGBoostError | IOException e) {
      throw new IllegalStateException("training failed", e);
    } catch (LinkageError e) {
      throw new InputException(
          "XGBoost cannot start: "
              + ErrorMessages.describe(e)
              + "; install OpenMP (libgomp1 on Debian, libomp on macOS)",
          e);
    }
  }

  private static byte[] train(List<Row> rows, int features, Shape shape, long seed)
      throws XGBoostError {
    float[] values = Floats.toArray(rows.stream().flatMap(row -> row.features.stream()).toList());
    float[] labels = Floats.toArray(Lists.transform(rows, Row::label));
    float[] weights = Floats.toArray(Lists.transform(rows, Row::weight));
    Map<String, Object> parameters =
        Map.ofEntries(
            Map.entry("objective", "reg:squarederror"),
            Map.entry("max_depth", shape.depth),
            Map.entry("eta", 0.12),
            Map.entry("min_child_weight", shape.minLeafWeight),
            Map.entry("subsample", 0.8),
            Map.entry("seed", seed),
            // Sums over several threads differ in their last bits from run to run.
            Map.entry("nthread", 1));
    DMatrix data = new DMatrix(values, labels.length, features, Float.NaN);
    try {
      data.setLabel(labels);
      data.setWeight(weights);
      Booster booster = XGBoost.train(data, parameters, shape.trees, Map.of(), null, null);
      try {
        return booster.toByteArray("json");
      } finally {
        booster.dispose();
      }
    } finally {
      data.dispose();
    }
  }

  private static PMML export(byte[] booster, List<String> labels, String description)
      throws IOException {
    FeatureMap features = new FeatureMap();
    labels.forEach(label -> features.addEntry(label, "q"));
    Map<String, ?> options =
        Map.of(HasXGBoostOptions.OPTION_COMPACT, true, HasXGBoostOptions.OPTION_PRUNE, true);
    PMML pmml =
        XGBoostUtil.loadLearner(new ByteArrayInputStream(booster))
            .encodePMML(options, "correction", null, features);
    // The converter's own header has a timestamp, which would make every file differ.
    return pmml.setHeader(new Header().setDescription(description));
  }

  static byte[] toBytes(PMML pmml) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try {
      new MetroJAXBSerializer().serializePretty(pmml, out);
    } catch (JAXBException e) {
      throw new IllegalStateException("the model cannot be written", e);
    }
    return out.toByteArray();
  }
}
