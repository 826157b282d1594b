package dev.icepilot.udfs.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import dev.icepilot.advisor.backtest.BacktestState;
import dev.icepilot.advisor.drift.WorkloadDriftSummary;
import dev.icepilot.advisor.fleet.MaintenanceState;
import dev.icepilot.advisor.fleet.RewriteRequestQueue;
import dev.icepilot.advisor.snapshot.RowGroupPlotBoxes;
import dev.icepilot.advisor.snapshot.WhatIfSnapshotMasking;
import dev.icepilot.advisor.state.RequestState;
import dev.icepilot.advisor.state.ReviewState;
import dev.icepilot.advisor.state.RewriteHistory;
import dev.icepilot.api.codec.LengthPrefixedFields;
import dev.icepilot.api.cost.LayoutCost;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.message.Message;
import dev.icepilot.api.message.Recommendation;
import dev.icepilot.logs.SessionDefinitionsSnapshot;
import java.io.IOException;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** A Java name can be changed without a change to what is stored. */
class StoredNamesTest {
  private final Set<Class<?>> seen = new HashSet<>(Set.of(Layout.class));
  private final List<String> unnamed = new ArrayList<>();

  @Test
  void everyStoredFieldHasAnExplicitName() {
    List.of(
            Message.class,
            BacktestState.class,
            SessionDefinitionsSnapshot.class,
            ReviewState.class,
            RequestState.class,
            WorkloadDriftSummary.class,
            RewriteRequestQueue.State.class,
            MaintenanceState.class,
            LayoutCost.class,
            RowGroupPlotBoxes.class,
            WhatIfSnapshotMasking.class)
        .forEach(this::visit);

    assertThat(seen).contains(Recommendation.Evidence.class, RewriteHistory.class);
    assertThat(unnamed).isEmpty();
  }

  @Test
  void stateWithAnUnknownFieldIsRefused() throws IOException {
    ByteArrayDataOutput out = ByteStreams.newDataOutput();
    LengthPrefixedFields.writeText("{\"scans\": 3, \"disturbed\": 7}", out);

    assertThatThrownBy(() -> ReviewState.CODEC.read(1, ByteStreams.newDataInput(out.toByteArray())))
        .hasMessageContaining("\"disturbed\"");
  }

  private void visit(Type type) {
    if (type instanceof ParameterizedType generic) {
      Arrays.stream(generic.getActualTypeArguments()).forEach(this::visit);
    }
    if (!(type instanceof Class<?> stored)
        || !stored.getName().startsWith("dev.icepilot")
        || !seen.add(stored)) {
      return;
    }
    if (stored.isSealed()) {
      Arrays.stream(stored.getPermittedSubclasses()).forEach(this::visit);
    } else if (stored.isEnum()) {
      Arrays.stream(stored.getFields())
          .filter(field -> field.isEnumConstant() && !field.isAnnotationPresent(JsonProperty.class))
          .forEach(field -> unnamed.add(field.toString()));
    } else {
      for (RecordComponent component : stored.getRecordComponents()) {
        if (!component.getAccessor().isAnnotationPresent(JsonProperty.class)) {
          unnamed.add(stored.getName() + "." + component.getName());
        }
        visit(component.getGenericType());
      }
    }
  }
}
