export { type FunnelReport, type FunnelRow, funnel } from "./funnel/funnel.ts";
export type { FunnelOptions } from "./funnel/options.ts";
export type { Subject } from "./inquiry.ts";
export { type Members, type MembersOptions, members } from "./members.ts";
export type { AnalysisOptions, Period } from "./options.ts";
export type { Report, ReportRow } from "./report.ts";
export { type RetentionOptions, type RetentionRow, retention } from "./retention.ts";
export { type RollingOptions, type RollingRow, rolling } from "./rolling.ts";
