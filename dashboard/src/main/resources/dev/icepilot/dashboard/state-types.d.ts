// The API's answers about the fleet and a table's state.

interface TableState {
  status:
    | 'running'
    | 'failed'
    | 'rewritten'
    | 'undone'
    | 'unqueried'
    | 'idle'
    | 'pending'
    | 'rewrite'
    | 'keep';
  summary: string;
  reviewed?: string;
  outdated: boolean;
  can_undo: boolean;
  revision?: string;
  hold?: { reason: string; next: string };
}

interface Overview {
  state: TableState;
  rewrites: Rewrite[];
  health?: {
    time: string;
    findings?: { code: string; summary: string; cost: string; fix: string }[];
  };
  maintenance?: { time: string; status: string; reason: string };
}

interface UndoPlan {
  status: string;
  reason: string;
  notes?: string[];
  bytes: number;
  revision?: string;
}

interface Explanation {
  change: string;
  why: string;
  saving: string;
  slower?: string;
  writers?: string;
  basis: string;
}

interface FleetLine {
  table: string;
  status: TableState['status'];
  money_per_month?: number;
  money_per_scan?: number;
  currency: string;
  scans_per_day?: number;
  current_seconds?: number;
  predicted_seconds?: number;
  current_rows_share?: number;
  predicted_rows_share?: number;
  drift?: string;
  findings?: string;
  scans: number;
  bytes?: number;
  reviewed?: string;
  reason: string;
  hold_reason?: string;
}

interface Rewrite {
  table: string;
  kind: 'rewrite' | 'undo';
  state: string;
  time: string;
  layout?: string;
  reason?: string;
  bytes?: number;
  predicted_gain?: number;
  realised_gain?: number;
  current_seconds?: number;
  predicted_seconds?: number;
  queries?: {
    measure: string;
    scans_before: number;
    scans_after: number;
    gain: number;
    margin: number;
    seconds_before: number;
  };
}

interface Fleet {
  totals: {
    tables: number;
    drifted: number;
    with_findings: number;
    failed: number;
    pending_rewrites: number;
    finished_rewrites: number;
    money_per_month?: number;
    saved_money_per_month?: number;
    currency: string;
    without_pace: number;
    scans: number;
    log_seconds?: number;
    scans_per_day?: number;
    reviewed?: string;
  };
  log?: { records: number; understood: number; not_understood: number; newest_query?: string };
  rewrites: Rewrite[];
  matching: number;
  tables: FleetLine[];
}
