export type {
  AnalysisOptions,
  FunnelOptions,
  FunnelReport,
  FunnelRow,
  Members,
  MembersOptions,
  Period,
  Report,
  ReportRow,
  RetentionOptions,
  RetentionRow,
  RollingOptions,
  RollingRow,
} from "../analysis/index.ts";
export type { BuildProgress } from "../cube/build/options.ts";
export type { DistinctModel, LookupModel, Model, TimeModel } from "../cube/model/model.ts";
export type { AggregationGroup, Grain, MergeSettings, Retention } from "../cube/model/schema.ts";
export { type ErrorCode, type ErrorDetails, TriecubeError } from "../errors.ts";
export type { BadRow, InputOptions, Source } from "../input/index.ts";
export type { ExportFormat, ExportOptions } from "../output/export.ts";
export type { ExplainOptions, PlanStep, QueryPlan } from "../sql/explain/plan.ts";
export type { CubeRead, QueryOptions, QueryResult, ResultRow } from "../sql/index.ts";
export type { VacuumOptions, VacuumReport } from "../store/vacuum.ts";
export type { ResultValue } from "../values/present.ts";
export type { SourceQueryOptions } from "./ad-hoc/query-source.ts";
export type { Advice, AdviseOptions, PastQuery } from "./advise/advise.ts";
export type { Plan, PlannedCuboid, PlanOptions } from "./advise/plan.ts";
export { type Database, type LoggedQuery, type OpenOptions, open } from "./database.ts";
export type { ErasedFromCube, EraseOptions, EraseReport } from "./erase/options.ts";
export type { BuildOptions, BuildReport, ModelChoice, ModelOptions } from "./load/options.ts";
export type { DaysReport, DropOptions } from "./maintenance/drop.ts";
export type { CubeInfo, CuboidInfo, SegmentInfo, StoreInfo } from "./maintenance/info.ts";
export type { MergeOptions, MergeReport } from "./maintenance/merge.ts";
export type { RestoreOptions, RestoreReport } from "./maintenance/restore.ts";
export type { VerifyReport } from "./maintenance/verify.ts";
export type { PublishOptions, PublishReport } from "./publish/publish.ts";
export type { Discarded, RebuildOptions, RebuildReport } from "./rebuild/options.ts";
export type { DatabaseSnapshot, QueryDescription } from "./snapshot.ts";
export { exportSource, inferModel, planCube, planSourceQuery, querySource } from "./sources.ts";
export type { CubeChoice } from "./state/cube-state.ts";
export type { MessageLog } from "./stream/log/message-log.ts";
export type { StreamCommit, StreamOptions, StreamReport, StreamSource } from "./stream/options.ts";
export type { PostOptions, PostReport } from "./stream/posts.ts";
export type { BadMessage } from "./stream/records/records.ts";
