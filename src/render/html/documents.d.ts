// The parts of the documents in schemas/ that the report reads.

type Count = number | null | undefined;
type CountKey = `${string}_bytes` | `${string}_faults` | `gpu_fault_${string}`;

type Measurement = { [key: CountKey]: Count } & {
  complete?: boolean | null;
  totals_exact?: boolean;
  loss?: string | null;
  rounds?: Count;
};

interface Latency {
  count: number;
  p50: number;
  p95: number;
  p99: number;
  histogram?: [from: number, to: number, count: number][];
}

type Phase = Measurement & {
  name: string;
  bytes?: Count;
  time_ns: { median: number; samples: number[] };
  latency_ns?: Latency;
};

interface Metric {
  name: string;
  value: Count;
  unit: string;
  model?: string;
  predicted?: Count;
  agrees?: boolean | null;
}

interface Case {
  name: string;
  status: "passed" | "failed" | "skipped";
  reason?: string;
  phases: Phase[];
  metrics?: Metric[];
  page_map?: PageMap;
}

interface Platform {
  mode?: string;
  hmm?: { state?: string; blockers?: { id: string; evidence: string; fix: string }[] };
  kernel?: { release?: string };
  driver?: { version?: string };
  gpus?: { name?: string; pcie?: { generation?: Count; width?: Count } }[];
}

interface Soak {
  duration_ns: Count;
  rounds: Count;
  mismatches: Count;
  cases?: ({ name: string } & Record<"bytes" | "p50_ns" | "p95_ns" | "p99_ns" | "drift", Count>)[];
  resources?: Record<string, { first: Count; last: Count; peak: Count; grew?: boolean | null }>;
}

interface Result {
  created?: string;
  command?: string[];
  interrupted?: boolean;
  platform?: Platform;
  settings?: { device?: number; driver_refusal?: string | null; cupti_refusal?: string | null };
  cases: Case[];
  soak?: Soak;
}

interface CaseFigures {
  label: string;
  short_label: string;
  phase: string | null;
  total_ns: Count;
  baseline: Count;
  swept: boolean;
}

interface Group {
  probe: string;
  bytes: number;
  question: string | null;
  cases: number[];
  winner: Count;
  conclusions: string[];
}

interface Series {
  label: string;
  points: { x: number; case: number; predicted_ns?: Count }[];
  crossovers: { x: number; baseline: string; overtakes: boolean }[];
  notes: string[];
}

interface Sweep {
  probe: string;
  question: string | null;
  axis: string;
  unit: string;
  bytes: Count;
  long: boolean;
  series: Series[];
}

interface Analysis {
  conclusions: string[];
  tally: { passed: number; failed: number; skipped: number };
  link_limit: { gigabytes_per_second: number; case: number } | null;
  groups: Group[];
  sweeps: Sweep[];
  skips: { reason: string; cases: number[] }[];
  cases: CaseFigures[];
}

type Traffic = Measurement & { name?: string; fault_time_ns?: Count };

interface Finding {
  title: string;
  estimated_time_ns: number;
  allocation: number;
  allocation_name: string;
  offset: number;
  bytes: number;
  begin_ns: number;
  end_ns: number;
  evidence: string;
  advice: string;
  code: string;
}

interface TraceSummary {
  created?: string | null;
  command?: string[];
  level?: string | null;
  platform?: Platform | null;
  memory_mode?: string;
  gpu?: string | null;
  what_if?: { policy: string | null } | null;
  cut_short?: boolean;
  origin_ns: number;
  duration_ns: Count;
  kernel_time_ns: Count;
  notes?: string[];
  totals: Measurement;
  bytes_estimated?: boolean;
  allocators?: { name: string; count: number; bytes: number }[];
  allocations?: (Traffic & { bytes: number })[];
  other_allocations?: Traffic & { count: number };
  unattributed?: Traffic;
  kernels?: (Traffic & { launches: number; time_ns: number })[];
  ranges?: (Traffic & { count: number; time_ns: number })[];
  cpu_fault_sites?: Traffic[];
  findings?: Finding[];
  page_map?: PageMap;
}

interface Lane {
  id: number | null;
  name: string;
  bytes: number | null;
  rows: number;
  row_bytes: number | null;
  freed_ns: Count;
  partial?: boolean;
  totals: Record<string, number>;
  layers: Record<string, number[]>;
  residency: number[];
}

type Span = [label: number, begin: number, end: number, count: number, busy: number];

interface PageMap {
  complete: boolean | null;
  migrations: "recorded" | "estimated" | "unobserved";
  start_ns: number;
  column_ns: number;
  columns: number;
  totals: Record<string, number>;
  lanes: Lane[];
  labels: { track: string; name: string }[];
  spans: Span[];
}

interface ResultFile {
  kind: "result";
  path: string;
  document: Result;
  analysis: Analysis;
}

interface TraceFile {
  kind: "trace";
  path: string;
  document: TraceSummary;
}

interface UmscopeReport {
  umscope_version: string;
  files: (ResultFile | TraceFile)[];
}
