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
export { type ErrorCode, TriecubeError } from "../errors.ts";
export type { BadRow, InputOptions, Source } from "../input/index.ts";
export type { CubeRead, QueryResult } from "../sql/index.ts";
export type { VacuumOptions, VacuumReport } from "../store/vacuum.ts";
export type { ResultValue } from "../values/present.ts";
export type { Advice, AdviseOptions, PastQuery } from "./advise.ts";
export type { CubeChoice } from "./cube-state.ts";
export { type Database, type LoggedQuery, type OpenOptions, open } from "./database.ts";
export type { DaysReport, DropOptions } from "./drop.ts";
export type { CubeInfo, CuboidInfo, SegmentInfo, StoreInfo } from "./info.ts";
export type { BuildOptions, BuildReport, ModelChoice, ModelOptions } from "./load/options.ts";
export type { SourceQueryOptions } from "./load/query-source.ts";
export type { MergeOptions, MergeReport } from "./merge.ts";
export type { Plan, PlannedCuboid, PlanOptions } from "./plan.ts";
export type { PublishOptions, PublishReport } from "./publish.ts";
export type { RestoreOptions, RestoreReport } from "./restore.ts";
export { inferModel, planCube, querySource } from "./sources.ts";
export type { VerifyReport } from "./verify.ts";
