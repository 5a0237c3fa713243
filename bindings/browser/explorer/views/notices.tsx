// What every screen shows: the work that is running, and how a build or a download ended.
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { BuildReport } from "../../../../src/database/index.ts";
import { counted } from "../../../../src/values/units.ts";
import { Button, type Parent, Problem } from "../components/controls.tsx";
import { Disclosure } from "../components/disclosure.tsx";
import { DataTable } from "../components/table.tsx";
import { actionFailure, downloadRows } from "../state/actions.ts";
import { addressOf, view } from "../state/address.ts";
import { browserKey } from "../state/catalog.ts";
import { ADD_TAB, buildJob } from "../state/draft.ts";
import { type Job, listedJobs } from "../state/jobs.ts";
import { pointingToControls } from "./add/advice.ts";

const SHOWN_BAD_ROWS = 200;
const BAD_ROW_FIELDS = ["file", "line", "column", "reason", "row"] as const;

function RunningJob({ job }: { job: Job<unknown> }): JSX.Element {
  const [seconds, setSeconds] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setSeconds(Math.round((performance.now() - job.began) / 1000)), 500);
    return () => clearInterval(timer);
  }, [job]);
  const progress = job.progress.value;
  return (
    <li>
      <span class="bar-label">{job.label}</span>
      {progress && <progress aria-label="Progress" value={progress.share} />}
      <span class="hint">{`${progress ? `${progress.text}, ` : ""}${seconds} s`}</span>
      <Button aria-label={`Stop: ${job.label}`} onClick={job.stop}>
        Stop
      </Button>
    </li>
  );
}

export const RunningJobs = (): JSX.Element => (
  <ul class="jobs" aria-label="Running">
    {listedJobs.value.map((job) => (
      <RunningJob key={job} job={job} />
    ))}
  </ul>
);

const Notice = ({ onDismiss, children }: Parent & { onDismiss(): void }): JSX.Element => (
  <div class="notice" role="status">
    <div class="stack">{children}</div>
    <Button aria-label="Dismiss" onClick={onDismiss}>
      ×
    </Button>
  </div>
);

function BadRows({ badRows }: BuildReport): JSX.Element {
  const rows = badRows.map((bad) => Object.fromEntries(BAD_ROW_FIELDS.map((name) => [name, String(bad[name] ?? "")])));
  const columns = BAD_ROW_FIELDS.map((name) => ({ name, type: "text" }));
  const shown = rows
    .slice(0, SHOWN_BAD_ROWS)
    .map((row) => Object.values({ ...row, reason: pointingToControls(row.reason) }));
  return (
    <Disclosure summary={`Show the ${counted(rows.length, "bad row")} left out`}>
      {() => (
        <>
          <DataTable headings={["File", "Line", "Column", "Reason", "Row"]} rows={shown} />
          <div class="controls">
            <Button onClick={() => downloadRows("bad-rows.csv", { columns, rows })}>Download them all</Button>
          </div>
        </>
      )}
    </Disclosure>
  );
}

function Report({ report }: { report: BuildReport }): JSX.Element {
  const { cube, rows, days, skipped, lateKeys, badRows } = report;
  return (
    <>
      <p>
        {`Added ${counted(rows, "row")}${days ? ` of ${days.replace("..", " to ")}` : ""} to `}
        <a href={addressOf({ cube: browserKey(cube) })}>{cube}</a>.
        {skipped.length > 0 && ` Left out, as the cube has them already: ${skipped.join(", ")}.`}
        {lateKeys.length > 0 && ` The cube has no column for these keys: ${lateKeys.slice(0, 20).join(", ")}.`}
      </p>
      {badRows.length > 0 && <BadRows {...report} />}
    </>
  );
}

function BuildNotice(): JSX.Element | null {
  const outcome = buildJob.value?.outcome.value;
  // The form shows its own build's failure.
  if (!outcome || outcome.status === "running" || (outcome.status === "failed" && view.value.tab === ADD_TAB))
    return null;
  return (
    <Notice onDismiss={() => (buildJob.value = undefined)}>
      {outcome.status === "done" && <Report report={outcome.value} />}
      {outcome.status === "stopped" && <p>The build was stopped, and nothing of it was kept.</p>}
      {outcome.status === "failed" && (
        <p>
          The build failed, and nothing of it was kept. <a href={addressOf({ ...view.value, tab: ADD_TAB })}>See why</a>
          .
        </p>
      )}
    </Notice>
  );
}

export const Notices = (): JSX.Element => (
  <>
    <BuildNotice />
    {actionFailure.value && (
      <Notice onDismiss={() => (actionFailure.value = undefined)}>
        <Problem>{actionFailure.value}</Problem>
      </Notice>
    )}
  </>
);
