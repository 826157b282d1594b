// The API's answers, as far as the pages use them. docs/api.md has them in full.

type Child = Node | string | null | undefined | false | Child[];
type Tone = 'accent' | 'good' | 'warn' | 'bad' | 'today' | 'plain' | `series-${number}`;
type Fields = Record<string, string | number | string[] | null | undefined>;
type Hint = 'strong' | 'conditional' | 'weak';

/** A page that stays while its parameters and its data change. */
interface View {
  element: HTMLElement;
  show(params: URLSearchParams, signal: AbortSignal): Promise<void>;
}

/** One of a table's tabs. */
interface TableView {
  element: HTMLElement;
  show(params: URLSearchParams, signal: AbortSignal, overview: Overview): Promise<void>;
}

/** The buttons that start tasks, and the element that shows those. */
interface Actions {
  element: HTMLElement;
  follow(): Promise<void>;
  verify(label: string, fields: Fields): Child;
  approve(proposal: Proposal, fields: Fields): Child;
  undo(): Child;
}

interface Column<T> {
  title: Child;
  label?: string;
  cell(row: T): Child;
  kind?: 'number' | 'name' | 'wide' | 'table';
  sorted?: 'ascending' | 'descending' | null;
}

interface Status {
  sink: { version: number; exists: boolean; written?: string; problem?: string };
  namespace: string;
  actions: boolean;
  verification: boolean;
  masked: boolean;
  refresh_millis: number;
  token?: string;
  viewer: boolean;
}

interface Reading {
  rows_share: number;
  cost_bytes: number;
  scan_seconds?: number;
  requests?: number;
  files: number;
  row_groups: number;
}
interface QueryGroup {
  filter: string;
  pattern?: string;
  scans_share?: number;
  current_seconds?: number;
  predicted_seconds?: number;
  current_rows_share: number;
  predicted_rows_share?: number;
}
interface Prediction {
  current: Reading;
  predicted: Reading;
  interval: { low: number; high: number };
  gain: number;
  winners: QueryGroup[];
  losers: { group: QueryGroup }[];
  slower_share: number;
  warnings: string[];
}
type Choice = {
  partitions: string[];
  leading_keys: string[];
  order: string;
  columns: string[];
  file_bytes: number;
  row_group_bytes: number;
  blooms: string[];
};

interface ColumnProfile {
  column: string;
  type: string;
  values: {
    min?: string;
    max?: string;
    distinct: number;
    null_share: number;
    distribution: { value: string; share: number }[];
  };
  usage: { frequency: number; equality_share: number; range_share: number; selectivity: number };
  partition_hint: Hint;
  partition_risk: 'low' | 'medium' | 'high';
  ordering_hint: Hint;
  layout_score: number;
}

interface Analysis {
  columns: ColumnProfile[];
  correlations: { columns: string[]; measure: string; strength: number }[];
  correlated_groups: string[][];
  complexity: number[];
  selectivity: number;
  permutations: { columns: string[]; score: number }[];
}

interface Workload {
  scans: number;
  columns: { column: string; scans: number; kinds: Record<string, number> }[];
  pairs: { columns: string[]; scans: number }[];
}

interface Recommendation {
  table_uuid: string;
  time: string;
  action: 'rewrite' | 'keep';
  reason: string;
  gain: number;
  layout: { id: string; description: string };
  current_layout: { description: string };
  current: Reading;
  predicted: Reading;
  interval?: { low: number; high: number };
  warnings?: string[];
  repartition?: {
    layout: { id: string; description: string };
    predicted: Reading;
    gain: number;
    risk: string;
  };
  payback?: { scope: string; rewrite_bytes: number; payback_days?: number };
  last_request?: { state: string; reason: string };
  evidence: {
    workload: Workload;
    sample_rows: number;
    candidates_ranked: number;
    candidates_simulated: number;
    fixes?: {
      condition: string;
      scans_share: number;
      reason?: string;
      rewrite?: string;
      max_saving?: number;
    }[];
    analysis?: Analysis;
  };
}

interface Key {
  name: string;
  type: string;
  filtered: boolean;
  transforms: string[];
  bloom: boolean;
}
interface Candidate {
  layout_id: string;
  layout: string;
  choice: Choice;
  advised: boolean;
  in_place: boolean;
  predicted: Reading;
  comparison?: Prediction;
}
interface Trial {
  time: string;
  layout_id: string;
  layout: string;
  current_rows_share: number;
  predicted_rows_share: number;
  measured_rows_share: number;
  engine_millis?: number;
  scans: number;
  shadow_rows: number;
}
interface Script {
  platform: string;
  buildable: boolean;
  warning?: string;
  text: string;
}

interface TablePage {
  table: string;
  recommendation: Recommendation;
  state?: TableState;
  explanation: Explanation;
  repartitions: boolean;
  study_problem?: string;
  size?: { rows: number; bytes: number; files: number };
  study?: {
    time: string;
    simulated: boolean;
    rows: number;
    scans: number;
    columns: Key[];
    orders: string[][];
  };
  top_queries: QueryGroup[];
  candidates: Candidate[];
  verifications: Trial[];
  exports: Script[];
}

/** What the dashboard adds to the table view, and a report lacks. */
interface Controls {
  candidate(candidate: Candidate): Child;
  verification(page: TablePage): Child;
}

interface Stage {
  id: string;
  title: string;
  draw(page: TablePage, controls?: Controls): Child;
}

interface TimelineEvent {
  time: string;
  type: 'drift' | 'decision' | 'request' | 'rewrite' | 'undo';
  approved_by?: string;
  kind: string;
  summary?: string;
  reason?: string;
  layout?: string;
  predicted_gain?: number;
  realised_gain?: number;
}
interface Timeline {
  reviews: { time: string; current_rows_share: number; predicted_rows_share?: number }[];
  times: string[];
  filters: { column: string; shares: number[] }[];
  events: TimelineEvent[];
}

interface Axis {
  column: string;
  ticks: { at: number; value: string }[];
  ranges: [number, number][];
}
interface Panel {
  row_groups: number;
  rows_share: number;
  rectangles: { x: [number, number]; y: [number, number]; read: boolean; skipped_by?: string }[];
  seconds: number;
  requests?: number;
}
interface Drawing {
  studied: string;
  columns: string[];
  queries: { filter: string }[];
  query: number;
  today: string;
  simulated: boolean;
  advised: boolean;
  layout?: string;
  picture: { x: Axis; y: Axis; today: Panel; proposed?: Panel };
}

/** What a person is asked to approve. */
interface Proposal {
  layout: string;
  extent: string;
  repartitions: boolean;
  gains: boolean;
  explanation: Pick<Explanation, 'saving' | 'slower' | 'writers'>;
}

interface Outcome {
  repartitions: boolean;
  layout_id: string;
  layout: string;
  choice: Choice;
  prediction: Prediction;
  best_rows_share?: number;
  in_place: boolean;
  explanation: Explanation;
  exports: Script[];
}
interface Task {
  id: string;
  time: string;
  kind: string;
  layouts?: string[];
  state: 'waiting' | 'running' | 'done' | 'failed';
  reason: string;
}

/** What ECharts tells a tooltip of one point. */
interface ChartPoint {
  seriesName: string;
  name: string;
  dataIndex: number;
  value: number[];
}
interface Chart {
  setOption(option: object, replace: boolean): void;
  resize(): void;
  dispose(): void;
}

declare const echarts: { init(element: HTMLElement): Chart };

interface CatalogSummary {
  headline: string;
  headings: string[];
  rows: string[][];
  basis: string[];
}
